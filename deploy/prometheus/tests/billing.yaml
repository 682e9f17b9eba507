# Who is billed for which device.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
- name: a shared GPU is billed once, also while two exporters overlap
  interval: 1m
  input_series:
  - {series: 'podresources_container_device_share{job="podresources-exporter", instance="old", node="n1", namespace="ml", pod="a", uid="a", resource="gpu", parent_id="GPU-1"}', values: 0.25}
  - {series: 'podresources_container_device_share{job="podresources-exporter", instance="new", node="n1", namespace="ml", pod="a", uid="a", resource="gpu", parent_id="GPU-1"}', values: 0.25}
  - {series: 'podresources_container_device_share{job="podresources-exporter", instance="new", node="n1", namespace="ml", pod="bare", uid="bare", resource="gpu", parent_id="GPU-1"}', values: 0.5}
  - {series: 'podresources_container_device_share{job="podresources-exporter", instance="b", node="n2", namespace="ml", pod="b", uid="b", resource="gpu", parent_id="GPU-2"}', values: 1}
  - {series: 'podresources_pod_workload_info{job="podresources-exporter", instance="old", node="n1", uid="a", workload_type="job", workload="tune"}', values: 1}
  - {series: 'podresources_pod_workload_info{job="podresources-exporter", instance="new", node="n1", uid="a", workload_type="job", workload="tune"}', values: 1}
  - {series: 'podresources_pod_workload_info{job="podresources-exporter", instance="b", node="n2", uid="b", workload_type="job", workload="tune"}', values: 1}
  - {series: 'kube_pod_labels{namespace="ml", pod="a", uid="a", label_team="search"}', values: 1}
  - {series: 'DCGM_FI_DEV_GPU_UTIL{UUID="GPU-1"}', values: 0}
  - {series: 'DCGM_FI_DEV_GPU_UTIL{UUID="GPU-2"}', values: 90}
  promql_expr_test:
  - expr: sum(namespace_resource:podresources_container_device_share:sum)
    exp_samples: [{labels: '{}', value: 1.75}]
  - expr: sum by (workload) (namespace_workload_resource:podresources_container_device_share:sum)
    exp_samples: [{labels: '{workload="tune"}', value: 1.25}, {labels: '{}', value: 0.5}]
  - expr: sum by (label_team) (team_resource:podresources_container_device_share:sum)
    exp_samples: [{labels: '{label_team="search"}', value: 0.25}]
  - expr: sum(namespace_resource:podresources_container_device_share_idle:sum)
    exp_samples: [{labels: '{}', value: 0.75}]

- name: what has no share is counted as unbilled, once, and what has one is not
  interval: 1m
  input_series:
  - {series: 'podresources_container_devices{job="podresources-exporter", instance="a", node="n1", namespace="ml", pod="mig", uid="mig", resource="mig"}', values: 2}
  - {series: 'podresources_container_devices{job="podresources-exporter", instance="b", node="n1", namespace="ml", pod="mig", uid="mig", resource="mig"}', values: 2}
  - {series: 'podresources_container_device_info{job="podresources-exporter", instance="a", node="n1", namespace="ml", pod="mig", uid="mig", resource="mig", device_id="MIG-1", parent_id="MIG-1"}', values: 1}
  - {series: 'podresources_container_devices{job="podresources-exporter", instance="a", node="n1", namespace="ml", pod="mixed", uid="mixed", resource="gpu"}', values: 3}
  - {series: 'podresources_container_device_info{job="podresources-exporter", instance="a", node="n1", namespace="ml", pod="mixed", uid="mixed", resource="gpu", device_id="GPU-1::0", parent_id="GPU-1"}', values: 1}
  - {series: 'podresources_container_device_info{job="podresources-exporter", instance="a", node="n1", namespace="ml", pod="mixed", uid="mixed", resource="gpu", device_id="GPU-1::1", parent_id="GPU-1"}', values: 1}
  - {series: 'podresources_container_device_info{job="podresources-exporter", instance="a", node="n1", namespace="ml", pod="mixed", uid="mixed", resource="gpu", device_id="MIG-3", parent_id="MIG-3"}', values: 1}
  - {series: 'podresources_container_device_share{job="podresources-exporter", instance="a", node="n1", namespace="ml", pod="mixed", uid="mixed", resource="gpu", parent_id="GPU-1"}', values: 0.5}
  - {series: 'podresources_container_dra_device_info{job="podresources-exporter", instance="a", node="n1", namespace="ml", pod="claims", uid="claims", driver="dra", device="gpu-0"}', values: 1}
  - {series: 'podresources_container_dra_device_info{job="podresources-exporter", instance="a", node="n1", namespace="ml", pod="claims", uid="claims", driver="dra", device="gpu-1-part-0"}', values: 1}
  - {series: 'podresources_container_device_share{job="podresources-exporter", instance="a", node="n1", namespace="ml", pod="claims", uid="claims", resource="dra", parent_id="GPU-4"}', values: 0.5}
  - {series: 'podresources_container_dra_device_info{job="podresources-exporter", instance="a", node="n1", namespace="ml", pod="whole", uid="whole", driver="dra", device="gpu-2"}', values: 1}
  - {series: 'podresources_container_device_share{job="podresources-exporter", instance="a", node="n1", namespace="ml", pod="whole", uid="whole", resource="dra", parent_id="GPU-5"}', values: 1}
  - {series: 'podresources_pod_workload_info{job="podresources-exporter", instance="a", node="n1", namespace="ml", pod="mig", uid="mig", workload_type="job", workload="tune"}', values: 1}
  - {series: 'kube_pod_labels{namespace="ml", pod="mig", uid="mig", label_team="search"}', values: 1}
  promql_expr_test:
  - expr: sum by (pod) (pod_resource:podresources_devices_unbilled:sum)
    exp_samples: [{labels: '{pod="mig"}', value: 2}, {labels: '{pod="mixed"}', value: 1}, {labels: '{pod="claims"}', value: 1}]
  - expr: sum by (workload) (namespace_workload_resource:podresources_devices_unbilled:sum)
    exp_samples: [{labels: '{workload="tune"}', value: 2}, {labels: '{}', value: 2}]
  - expr: sum by (label_team) (team_resource:podresources_devices_unbilled:sum)
    exp_samples: [{labels: '{label_team="search"}', value: 2}]
