# In the cluster east, the old and the new exporter of node n1 overlap.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
- name: numa_allocatable
  interval: 1m
  input_series:
  - series: 'podresources_numa_allocatable{job="podresources-exporter", cluster="east", node="n1", instance="old", resource="cpu", unit="core", numa_node="0"}'
    values: 2x10
  - series: 'podresources_numa_allocatable{job="podresources-exporter", cluster="east", node="n1", instance="new", resource="cpu", unit="core", numa_node="0"}'
    values: 2x10
  - series: 'podresources_numa_allocatable{job="podresources-exporter", cluster="east", node="n2", instance="b", resource="cpu", unit="core", numa_node="0"}'
    values: 3x10
  - series: 'podresources_numa_allocatable{job="podresources-exporter", cluster="west", node="n1", instance="c", resource="cpu", unit="core", numa_node="0"}'
    values: 7x10
  promql_expr_test:
  - expr: cluster_resource:podresources_numa_allocatable:sum
    eval_time: 10m
    exp_samples:
    - {labels: 'cluster_resource:podresources_numa_allocatable:sum{cluster="east", resource="cpu", unit="core"}', value: 5}
    - {labels: 'cluster_resource:podresources_numa_allocatable:sum{cluster="west", resource="cpu", unit="core"}', value: 7}

- name: numa_assigned
  interval: 1m
  input_series:
  - series: 'podresources_numa_assigned{job="podresources-exporter", cluster="east", node="n1", instance="old", resource="cpu", unit="core", numa_node="0"}'
    values: 2x10
  - series: 'podresources_numa_assigned{job="podresources-exporter", cluster="east", node="n1", instance="new", resource="cpu", unit="core", numa_node="0"}'
    values: 2x10
  - series: 'podresources_numa_assigned{job="podresources-exporter", cluster="east", node="n2", instance="b", resource="cpu", unit="core", numa_node="0"}'
    values: 3x10
  - series: 'podresources_numa_assigned{job="podresources-exporter", cluster="west", node="n1", instance="c", resource="cpu", unit="core", numa_node="0"}'
    values: 7x10
  promql_expr_test:
  - expr: cluster_resource:podresources_numa_assigned:sum
    eval_time: 10m
    exp_samples:
    - {labels: 'cluster_resource:podresources_numa_assigned:sum{cluster="east", resource="cpu", unit="core"}', value: 5}
    - {labels: 'cluster_resource:podresources_numa_assigned:sum{cluster="west", resource="cpu", unit="core"}', value: 7}

- name: numa_free
  interval: 1m
  input_series:
  - series: 'podresources_numa_free{job="podresources-exporter", cluster="east", node="n1", instance="old", resource="cpu", unit="core", numa_node="0"}'
    values: 2x10
  - series: 'podresources_numa_free{job="podresources-exporter", cluster="east", node="n1", instance="new", resource="cpu", unit="core", numa_node="0"}'
    values: 2x10
  - series: 'podresources_numa_free{job="podresources-exporter", cluster="east", node="n2", instance="b", resource="cpu", unit="core", numa_node="0"}'
    values: 3x10
  - series: 'podresources_numa_free{job="podresources-exporter", cluster="west", node="n1", instance="c", resource="cpu", unit="core", numa_node="0"}'
    values: 7x10
  promql_expr_test:
  - expr: cluster_resource:podresources_numa_free:sum
    eval_time: 10m
    exp_samples:
    - {labels: 'cluster_resource:podresources_numa_free:sum{cluster="east", resource="cpu", unit="core"}', value: 5}
    - {labels: 'cluster_resource:podresources_numa_free:sum{cluster="west", resource="cpu", unit="core"}', value: 7}
  - expr: cluster_resource:podresources_numa_free:max
    eval_time: 10m
    exp_samples:
    - {labels: 'cluster_resource:podresources_numa_free:max{cluster="east", resource="cpu", unit="core"}', value: 3}
    - {labels: 'cluster_resource:podresources_numa_free:max{cluster="west", resource="cpu", unit="core"}', value: 7}

- name: container_devices
  interval: 1m
  input_series:
  - series: 'podresources_container_devices{job="podresources-exporter", cluster="east", node="n1", instance="old", namespace="ml", resource="example.com/gpu", pod="p"}'
    values: 2x10
  - series: 'podresources_container_devices{job="podresources-exporter", cluster="east", node="n1", instance="new", namespace="ml", resource="example.com/gpu", pod="p"}'
    values: 2x10
  - series: 'podresources_container_devices{job="podresources-exporter", cluster="east", node="n2", instance="b", namespace="ml", resource="example.com/gpu", pod="p"}'
    values: 3x10
  - series: 'podresources_container_devices{job="podresources-exporter", cluster="west", node="n1", instance="c", namespace="ml", resource="example.com/gpu", pod="p"}'
    values: 7x10
  promql_expr_test:
  - expr: namespace_resource:podresources_container_devices:sum
    eval_time: 10m
    exp_samples:
    - {labels: 'namespace_resource:podresources_container_devices:sum{cluster="east", namespace="ml", resource="example.com/gpu"}', value: 5}
    - {labels: 'namespace_resource:podresources_container_devices:sum{cluster="west", namespace="ml", resource="example.com/gpu"}', value: 7}

- name: pod_exclusive_cpus
  interval: 1m
  input_series:
  - series: 'podresources_pod_exclusive_cpus{job="podresources-exporter", cluster="east", node="n1", instance="old", namespace="ml", pod="p"}'
    values: 2x10
  - series: 'podresources_pod_exclusive_cpus{job="podresources-exporter", cluster="east", node="n1", instance="new", namespace="ml", pod="p"}'
    values: 2x10
  - series: 'podresources_pod_exclusive_cpus{job="podresources-exporter", cluster="east", node="n2", instance="b", namespace="ml", pod="p"}'
    values: 3x10
  - series: 'podresources_pod_exclusive_cpus{job="podresources-exporter", cluster="west", node="n1", instance="c", namespace="ml", pod="p"}'
    values: 7x10
  promql_expr_test:
  - expr: namespace:podresources_pod_exclusive_cpus:sum
    eval_time: 10m
    exp_samples:
    - {labels: 'namespace:podresources_pod_exclusive_cpus:sum{cluster="east", namespace="ml"}', value: 5}
    - {labels: 'namespace:podresources_pod_exclusive_cpus:sum{cluster="west", namespace="ml"}', value: 7}

- name: pod_pinned_memory_bytes
  interval: 1m
  input_series:
  - series: 'podresources_pod_pinned_memory_bytes{job="podresources-exporter", cluster="east", node="n1", instance="old", namespace="ml", resource="memory", pod="p"}'
    values: 2x10
  - series: 'podresources_pod_pinned_memory_bytes{job="podresources-exporter", cluster="east", node="n1", instance="new", namespace="ml", resource="memory", pod="p"}'
    values: 2x10
  - series: 'podresources_pod_pinned_memory_bytes{job="podresources-exporter", cluster="east", node="n2", instance="b", namespace="ml", resource="memory", pod="p"}'
    values: 3x10
  - series: 'podresources_pod_pinned_memory_bytes{job="podresources-exporter", cluster="west", node="n1", instance="c", namespace="ml", resource="memory", pod="p"}'
    values: 7x10
  promql_expr_test:
  - expr: namespace_resource:podresources_pod_pinned_memory_bytes:sum
    eval_time: 10m
    exp_samples:
    - {labels: 'namespace_resource:podresources_pod_pinned_memory_bytes:sum{cluster="east", namespace="ml", resource="memory"}', value: 5}
    - {labels: 'namespace_resource:podresources_pod_pinned_memory_bytes:sum{cluster="west", namespace="ml", resource="memory"}', value: 7}

- name: pod_resize_state
  interval: 1m
  input_series:
  - series: 'podresources_pod_resize_state{job="podresources-exporter", cluster="east", node="n1", instance="old", state="deferred", pod="p"}'
    values: 1x10
  - series: 'podresources_pod_resize_state{job="podresources-exporter", cluster="east", node="n1", instance="new", state="deferred", pod="p"}'
    values: 1x10
  - series: 'podresources_pod_resize_state{job="podresources-exporter", cluster="east", node="n2", instance="b", state="deferred", pod="p"}'
    values: 1x10
  - series: 'podresources_pod_resize_state{job="podresources-exporter", cluster="west", node="n1", instance="c", state="deferred", pod="p"}'
    values: 1x10
  promql_expr_test:
  - expr: cluster_state:podresources_pod_resize_state:sum
    eval_time: 10m
    exp_samples:
    - {labels: 'cluster_state:podresources_pod_resize_state:sum{cluster="east", state="deferred"}', value: 2}
    - {labels: 'cluster_state:podresources_pod_resize_state:sum{cluster="west", state="deferred"}', value: 1}

- name: resizes_total
  interval: 1m
  input_series:
  - series: 'podresources_resizes_total{job="podresources-exporter", cluster="east", node="n1", instance="new", outcome="completed"}'
    values: 0+60x10
  - series: 'podresources_resizes_total{job="podresources-exporter", cluster="east", node="n2", instance="b", outcome="completed"}'
    values: 0+120x10
  - series: 'podresources_resizes_total{job="podresources-exporter", cluster="west", node="n1", instance="c", outcome="completed"}'
    values: 0+30x10
  promql_expr_test:
  - expr: cluster_outcome:podresources_resizes:rate5m
    eval_time: 10m
    exp_samples:
    - {labels: 'cluster_outcome:podresources_resizes:rate5m{cluster="east", outcome="completed"}', value: 3}
    - {labels: 'cluster_outcome:podresources_resizes:rate5m{cluster="west", outcome="completed"}', value: 0.5}

- name: resize_duration_seconds_bucket
  interval: 1m
  input_series:
  - series: 'podresources_resize_duration_seconds_bucket{job="podresources-exporter", cluster="east", node="n1", instance="new", outcome="completed", le="+Inf"}'
    values: 0+60x10
  - series: 'podresources_resize_duration_seconds_bucket{job="podresources-exporter", cluster="east", node="n2", instance="b", outcome="completed", le="+Inf"}'
    values: 0+120x10
  - series: 'podresources_resize_duration_seconds_bucket{job="podresources-exporter", cluster="west", node="n1", instance="c", outcome="completed", le="+Inf"}'
    values: 0+30x10
  promql_expr_test:
  - expr: cluster_outcome_le:podresources_resize_duration_seconds_bucket:rate5m
    eval_time: 10m
    exp_samples:
    - {labels: 'cluster_outcome_le:podresources_resize_duration_seconds_bucket:rate5m{cluster="east", outcome="completed", le="+Inf"}', value: 3}
    - {labels: 'cluster_outcome_le:podresources_resize_duration_seconds_bucket:rate5m{cluster="west", outcome="completed", le="+Inf"}', value: 0.5}

- name: resizes add up by workload, and count once while two exporters overlap
  interval: 1m
  input_series:
  - {series: 'podresources_pod_resizes_total{job="podresources-exporter", instance="old", node="n1", uid="a", outcome="completed"}', values: 5}
  - {series: 'podresources_pod_resizes_total{job="podresources-exporter", instance="new", node="n1", uid="a", outcome="completed"}', values: 1}
  - {series: 'podresources_pod_resizes_total{job="podresources-exporter", instance="old", node="n1", uid="a", outcome="reverted"}', values: 2}
  - {series: 'podresources_pod_resizes_total{job="podresources-exporter", instance="old", node="n1", uid="bare", outcome="completed"}', values: 3}
  - {series: 'podresources_pod_workload_info{job="podresources-exporter", instance="old", node="n1", uid="a", workload="web"}', values: 1}
  - {series: 'podresources_pod_workload_info{job="podresources-exporter", instance="new", node="n1", uid="a", workload="web"}', values: 1}
  promql_expr_test:
  - expr: sum by (workload) (namespace_workload:podresources_pod_resizes:sum)
    exp_samples: [{labels: '{workload="web"}', value: 7}, {labels: '{}', value: 3}]
