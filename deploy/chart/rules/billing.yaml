# Each inner `max without (instance)` counts a node once while its old and new exporter overlap.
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
