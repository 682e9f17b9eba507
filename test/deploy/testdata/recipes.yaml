# Each expr is a heading in docs/recipes.md. Two nodes share IDs and CPU numbers, so that a join on too little fails.
evaluation_interval: 1m
tests:
- interval: 1m
  input_series:
  - {series: 'podresources_container_device_info{node="a", namespace="ml", pod="trainer", container="main", device_id="GPU-1", parent_id="GPU-1"}', values: 1}
  - {series: 'podresources_container_device_info{node="a", namespace="ml", pod="trainer", container="main", device_id="GPU-2", parent_id="GPU-2"}', values: 1}
  - {series: 'podresources_container_device_info{node="b", namespace="ml", pod="one", container="main", device_id="GPU-3::0", parent_id="GPU-3"}', values: 1}
  - {series: 'podresources_container_device_info{node="b", namespace="ml", pod="two", container="main", device_id="GPU-3::1", parent_id="GPU-3"}', values: 1}
  - {series: 'podresources_container_device_info{node="b", namespace="ml", pod="two", container="main", device_id="GPU-3::2", parent_id="GPU-3"}', values: 1}
  - {series: 'DCGM_FI_DEV_GPU_UTIL{UUID="GPU-1", gpu="0", namespace="gpu-operator", pod="dcgm"}', values: 90}
  - {series: 'DCGM_FI_DEV_GPU_UTIL{UUID="GPU-2", gpu="1", namespace="gpu-operator", pod="dcgm"}', values: 70}
  - {series: 'DCGM_FI_DEV_GPU_UTIL{UUID="GPU-3", gpu="0", exported_pod="one"}', values: 40}
  - {series: 'DCGM_FI_DEV_GPU_UTIL{UUID="GPU-3", gpu="0", exported_pod="two"}', values: 40}
  - {series: 'DCGM_FI_DEV_GPU_UTIL{UUID="GPU-4", gpu="1"}', values: 5}
  promql_expr_test:
  - expr: GPU use by pod
    exp_samples:
    - {labels: '{namespace="ml", pod="trainer"}', value: 80}
    - {labels: '{namespace="ml", pod="one"}', value: 40}
    - {labels: '{namespace="ml", pod="two"}', value: 40}

- interval: 1m
  input_series:
  - {series: 'podresources_container_device_info{node="a", namespace="edge", pod="gateway", device_id="0000:3b:02.0"}', values: 1x10}
  - {series: 'podresources_container_device_info{node="a", namespace="edge", pod="gateway", device_id="0000:3b:02.1"}', values: 1x10}
  - {series: 'podresources_container_device_info{node="b", namespace="edge", pod="logger", device_id="0000:3b:02.0"}', values: 1x10}
  - {series: 'sriov_vf_rx_bytes{node="a", pciAddr="0000:3b:02.0", vf="0"}', values: 0+6000x10}
  - {series: 'sriov_vf_rx_bytes{node="a", pciAddr="0000:3b:02.1", vf="1"}', values: 0+3000x10}
  - {series: 'sriov_vf_rx_bytes{node="b", pciAddr="0000:3b:02.0", vf="0"}', values: 0+60x10}
  promql_expr_test:
  - expr: Virtual function traffic by pod
    eval_time: 10m
    exp_samples:
    - {labels: '{namespace="edge", pod="gateway"}', value: 150}
    - {labels: '{namespace="edge", pod="logger"}', value: 1}

- interval: 1m
  input_series:
  - {series: 'podresources_container_cpu_info{node="a", namespace="ml", pod="trainer", container="main", cpu="2"}', values: 1x10}
  - {series: 'podresources_container_cpu_info{node="a", namespace="ml", pod="trainer", container="main", cpu="3"}', values: 1x10}
  - {series: 'node_cpu_seconds_total{node="a", cpu="2", mode="idle"}', values: 0x10}
  - {series: 'node_cpu_seconds_total{node="a", cpu="2", mode="user"}', values: 0+60x10}
  - {series: 'node_cpu_seconds_total{node="a", cpu="3", mode="idle"}', values: 0+30x10}
  - {series: 'node_cpu_seconds_total{node="b", cpu="2", mode="idle"}', values: 0+60x10}
  promql_expr_test:
  - expr: Load on pinned CPUs
    eval_time: 10m
    exp_samples: [{labels: '{namespace="ml", pod="trainer", container="main"}', value: 0.75}]

- interval: 1m
  input_series:
  - {series: 'podresources_container_devices{node="a", namespace="ml", pod="trainer", uid="1", container="main", resource="nvidia.com/gpu"}', values: 2}
  - {series: 'podresources_container_devices{node="b", namespace="ml", pod="ranker", uid="2", container="main", resource="nvidia.com/gpu"}', values: 1}
  - {series: 'podresources_container_devices{node="b", namespace="ml", pod="stray", uid="3", container="main", resource="nvidia.com/gpu"}', values: 4}
  - {series: 'kube_pod_labels{instance="first", namespace="ml", pod="trainer", uid="1", label_team="search"}', values: 1}
  - {series: 'kube_pod_labels{instance="second", namespace="ml", pod="trainer", uid="1", label_team="search"}', values: 1}
  - {series: 'kube_pod_labels{instance="first", namespace="ml", pod="ranker", uid="2", label_team="search"}', values: 1}
  - {series: 'kube_pod_labels{instance="first", namespace="ml", pod="stray", uid="3"}', values: 1}
  - {series: 'kube_pod_container_resource_limits{node="a", namespace="ml", pod="trainer", uid="1", container="main", resource="nvidia_com_gpu"}', values: 2}
  - {series: 'kube_pod_container_resource_limits{node="a", namespace="ml", pod="trainer", uid="1", container="main", resource="cpu"}', values: 8}
  - {series: 'kube_pod_container_resource_limits{node="b", namespace="ml", pod="ranker", uid="2", container="main", resource="nvidia_com_gpu"}', values: 3}
  promql_expr_test:
  - expr: Devices by team
    exp_samples:
    - {labels: '{label_team="search", resource="nvidia.com/gpu"}', value: 3}
    - {labels: '{resource="nvidia.com/gpu"}', value: 4}
  - expr: Devices asked for against devices held
    exp_samples:
    - {labels: '{namespace="ml", pod="trainer", container="main", resource="nvidia_com_gpu"}', value: 0}
    - {labels: '{namespace="ml", pod="ranker", container="main", resource="nvidia_com_gpu"}', value: 2}

- interval: 1m
  input_series:
  - {series: 'podresources_container_desired_requests{node="a", namespace="shop", pod="web", uid="1", container="app", resource="cpu", unit="core"}', values: 5}
  - {series: 'podresources_container_actual_requests{node="a", namespace="shop", pod="web", uid="1", container="app", resource="cpu", unit="core"}', values: 0.5}
  - {series: 'podresources_container_desired_requests{node="a", namespace="shop", pod="web", uid="1", container="app", resource="memory", unit="byte"}', values: 1024}
  - {series: 'podresources_container_actual_requests{node="a", namespace="shop", pod="web", uid="1", container="app", resource="memory", unit="byte"}', values: 1024}
  - {series: 'podresources_pod_resize_start_timestamp_seconds{node="a", namespace="shop", pod="web", uid="1"}', values: 0}
  # Rounding, and no resize.
  - {series: 'podresources_container_desired_requests{node="a", namespace="shop", pod="odd", uid="2", container="app", resource="cpu", unit="core"}', values: 0.001}
  - {series: 'podresources_container_actual_requests{node="a", namespace="shop", pod="odd", uid="2", container="app", resource="cpu", unit="core"}', values: 0.002}
  promql_expr_test:
  - expr: Desired against actual size
    exp_samples: [{labels: '{namespace="shop", pod="web", container="app", resource="cpu"}', value: 4.5}]

# Half a GPU and three slices of unknown size, for two hours.
- interval: 5m
  input_series:
  - {series: 'namespace_resource:podresources_container_device_share:sum{namespace="ml", resource="gpu"}', values: _ 0.5x23 stale}
  - {series: 'namespace_workload_resource:podresources_container_device_share:sum{namespace="ml", workload_type="job", workload="tune", resource="gpu"}', values: _ 0.5x23 stale}
  - {series: 'team_resource:podresources_container_device_share:sum{label_team="search", resource="gpu"}', values: _ 0.5x23 stale}
  - {series: 'namespace_workload_resource:podresources_devices_unbilled:sum{namespace="ml", workload_type="job", workload="tune", resource="gpu"}', values: _ 3x23 stale}
  - {series: 'team_resource:podresources_devices_unbilled:sum{label_team="search", resource="gpu"}', values: _ 3x23 stale}
  promql_expr_test:
  - expr: Device-hours by namespace
    eval_time: 3h
    exp_samples:
    - {labels: '{namespace="ml", resource="gpu"}', value: 1}
    - {labels: '{namespace="ml", resource="gpu", unbilled="ids"}', value: 6}
  - expr: Device-hours by workload
    eval_time: 3h
    exp_samples:
    - {labels: '{namespace="ml", workload_type="job", workload="tune", resource="gpu"}', value: 1}
    - {labels: '{namespace="ml", workload_type="job", workload="tune", resource="gpu", unbilled="ids"}', value: 6}
  - expr: Device-hours by team
    eval_time: 3h
    exp_samples:
    - {labels: '{label_team="search", resource="gpu"}', value: 1}
    - {labels: '{label_team="search", resource="gpu", unbilled="ids"}', value: 6}

- interval: 1m
  input_series:
  - {series: 'podresources_container_device_share{node="a", namespace="ml", pod="notebook", parent_id="GPU-1"}', values: 0.25x10}
  - {series: 'podresources_container_device_share{node="b", namespace="ml", pod="serve", parent_id="GPU-2"}', values: 1x10}
  - {series: 'podresources_container_dra_device_info{node="b", namespace="ml", pod="serve", claim="gpu", driver="gpu.nvidia.com", pool="b", device="gpu-0"}', values: 1x10}
  - {series: 'podresources_dra_device_info{node="a", driver="gpu.nvidia.com", pool="a", device="gpu-0", uuid="GPU-1"}', values: 1x10}
  - {series: 'podresources_dra_device_info{node="b", driver="gpu.nvidia.com", pool="b", device="gpu-0", uuid="GPU-2"}', values: 1x10}
  - {series: 'DCGM_FI_DEV_GPU_UTIL{UUID="GPU-1"}', values: 0x10}
  - {series: 'DCGM_FI_DEV_GPU_UTIL{UUID="GPU-2"}', values: 80 0x8 2}
  promql_expr_test:
  - expr: GPUs that are held but idle
    eval_time: 10m
    exp_samples: [{labels: '{namespace="ml", pod="notebook"}', value: 0.25}]
  - expr: GPU use by claim
    eval_time: 10m
    exp_samples: [{labels: '{namespace="ml", claim="gpu"}', value: 2}]

# One swings, one only grows, one only shrinks, and one was reverted once.
- interval: 1m
  input_series:
  - {series: 'podresources_container_allocated_requests{namespace="shop", pod="swings", container="app", resource="cpu"}', values: 1 2 1 2 2 1 2 1}
  - {series: 'podresources_container_allocated_requests{namespace="shop", pod="grows", container="app", resource="cpu"}', values: 1+1x7}
  - {series: 'podresources_container_allocated_requests{namespace="shop", pod="shrinks", container="app", resource="cpu"}', values: 9-1x7}
  - {series: 'podresources_container_allocated_requests{namespace="shop", pod="once", container="app", resource="cpu"}', values: 1 2 1x5}
  promql_expr_test:
  - expr: A pod that flaps
    eval_time: 7m
    exp_samples: [{labels: '{namespace="shop", pod="swings", container="app", resource="cpu"}', value: 6}]
