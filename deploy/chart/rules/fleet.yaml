# Each inner `max without (instance)` counts a node once while its old and new exporter overlap.
name: podresources-fleet
rules:
- record: cluster_resource:podresources_numa_allocatable:sum
  expr: |
    sum by (cluster, resource, unit) (max without (instance) (podresources_numa_allocatable{${selector}}))
- record: cluster_resource:podresources_numa_assigned:sum
  expr: |
    sum by (cluster, resource, unit) (max without (instance) (podresources_numa_assigned{${selector}}))
- record: cluster_resource:podresources_numa_free:sum
  expr: |
    sum by (cluster, resource, unit) (max without (instance) (podresources_numa_free{${selector}}))
- record: cluster_resource:podresources_numa_free:max
  expr: |
    max by (cluster, resource, unit) (podresources_numa_free{${selector}})
- record: namespace_resource:podresources_container_devices:sum
  expr: |
    sum by (cluster, namespace, resource) (max without (instance) (podresources_container_devices{${selector}}))
- record: namespace:podresources_pod_exclusive_cpus:sum
  expr: |
    sum by (cluster, namespace) (max without (instance) (podresources_pod_exclusive_cpus{${selector}}))
- record: namespace_resource:podresources_pod_pinned_memory_bytes:sum
  expr: |
    sum by (cluster, namespace, resource) (max without (instance) (podresources_pod_pinned_memory_bytes{${selector}}))
- record: cluster_state:podresources_pod_resize_state:sum
  expr: |
    sum by (cluster, state) (max without (instance) (podresources_pod_resize_state{${selector}}))
- record: cluster_outcome:podresources_resizes:rate5m
  expr: |
    sum by (cluster, outcome) (rate(podresources_resizes_total{${selector}}[5m]))
- record: namespace_workload:podresources_pod_resizes:sum
  expr: |
    sum by (cluster, namespace, workload_type, workload) (
      max without (instance) (podresources_pod_resizes_total{${selector}})
      * on (cluster, node, uid) group_left (workload_type, workload)
      topk by (cluster, node, uid) (1, podresources_pod_workload_info{${selector}})
      or ignoring (workload_type, workload) max without (instance) (podresources_pod_resizes_total{${selector}})
    )
- record: cluster_outcome_le:podresources_resize_duration_seconds_bucket:rate5m
  expr: |
    sum by (cluster, outcome, le) (rate(podresources_resize_duration_seconds_bucket{${selector}}[5m]))
- record: cluster:podresources_container_numa_aligned:avg
  expr: |
    avg by (cluster) (podresources_container_numa_aligned{${selector}})
- record: namespace_resource:podresources_container_device_share:sum
  expr: |
    sum by (cluster, namespace, resource) (max without (instance) (podresources_container_device_share{${selector}}))
- record: namespace_workload_resource:podresources_container_device_share:sum
  expr: |
    sum by (cluster, namespace, workload_type, workload, resource) (
      max without (instance) (podresources_container_device_share{${selector}})
      * on (cluster, node, uid) group_left (workload_type, workload)
      topk by (cluster, node, uid) (1, podresources_pod_workload_info{${selector}})
      or ignoring (workload_type, workload) max without (instance) (podresources_container_device_share{${selector}})
    )
# The IDs that no share accounts for: of a resource with no share at all, of one device with none, and of claims.
- record: pod_resource:podresources_devices_unbilled:sum
  expr: |
    sum by (cluster, node, namespace, pod, uid, resource) (
      max by (cluster, node, namespace, pod, uid, container, resource) (podresources_container_devices{${selector}})
      unless on (cluster, node, namespace, pod, container, resource) podresources_container_device_share{${selector}}
      or count by (cluster, node, namespace, pod, uid, container, resource) (
        max without (instance) (podresources_container_device_info{${selector}})
        unless on (cluster, node, namespace, pod, container, resource, parent_id) podresources_container_device_share{${selector}}
      )
      or sum by (cluster, node, namespace, pod, uid, container, resource) (
        label_replace(max without (instance) (podresources_container_dra_device_info{${selector}}), "resource", "$1", "driver", "(.*)")
        or -group without (instance) (podresources_container_device_share{${selector}})
      ) > 0
    )
- record: namespace_workload_resource:podresources_devices_unbilled:sum
  expr: |
    sum by (cluster, namespace, workload_type, workload, resource) (
      pod_resource:podresources_devices_unbilled:sum
      * on (cluster, node, uid) group_left (workload_type, workload)
      topk by (cluster, node, uid) (1, podresources_pod_workload_info{${selector}})
      or ignoring (workload_type, workload) pod_resource:podresources_devices_unbilled:sum
    )
- record: cluster:podresources_source_up:count
  expr: |
    count by (cluster) (group by (cluster, node) (podresources_source_up{${selector}, source="podresources"}))
# These three need kube-state-metrics with the pods' team label, and dcgm-exporter. Without those they record nothing.
- record: team_resource:podresources_container_device_share:sum
  expr: |
    sum by (cluster, label_team, resource) (
      max without (instance) (podresources_container_device_share{${selector}})
      * on (cluster, namespace, pod, uid) group_left (label_team)
      topk by (cluster, namespace, pod, uid) (1, group by (cluster, namespace, pod, uid, label_team) (kube_pod_labels))
    )
- record: team_resource:podresources_devices_unbilled:sum
  expr: |
    sum by (cluster, label_team, resource) (
      pod_resource:podresources_devices_unbilled:sum
      * on (cluster, namespace, pod, uid) group_left (label_team)
      topk by (cluster, namespace, pod, uid) (1, group by (cluster, namespace, pod, uid, label_team) (kube_pod_labels))
    )
- record: namespace_resource:podresources_container_device_share_idle:sum
  expr: |
    sum by (cluster, namespace, resource) (
      max without (instance) (podresources_container_device_share{${selector}})
      and on (parent_id) max by (parent_id) (label_replace(max_over_time(DCGM_FI_DEV_GPU_UTIL[15m]), "parent_id", "$1", "UUID", "(.+)")) < 5
    )
