# Each inner `max without (instance)` counts a node once while its old and new exporter overlap.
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
- record: namespace_workload:podresources_workload_resizes:sum
  expr: |
    sum by (cluster, namespace, workload_type, workload) (max without (instance) (podresources_workload_resizes_total{${selector}}))
- record: namespace_workload:podresources_workload_resizes_in_place:sum
  expr: |
    sum by (cluster, namespace, workload_type, workload) (max without (instance) (podresources_workload_resizes_in_place_total{${selector}}))
- record: namespace_workload:podresources_workload_resizes_harmful:sum
  expr: |
    sum by (cluster, namespace, workload_type, workload) (max without (instance) (podresources_workload_resizes_harmful_total{${selector}}))
- record: namespace_workload:podresources_resize_disruptions:sum
  expr: |
    sum by (cluster, namespace, workload_type, workload, kind) (max without (instance) (podresources_resize_disruptions_total{${selector}}))
- record: cluster_outcome_le:podresources_resize_duration_seconds_bucket:rate5m
  expr: |
    sum by (cluster, outcome, le) (rate(podresources_resize_duration_seconds_bucket{${selector}}[5m]))
- record: cluster:podresources_container_numa_aligned:avg
  expr: |
    avg by (cluster) (podresources_container_numa_aligned{${selector}})
- record: cluster:podresources_source_up:count
  expr: |
    count by (cluster) (group by (cluster, node) (podresources_source_up{${selector}, source="podresources"}))
