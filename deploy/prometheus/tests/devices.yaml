# The alerts and the recording rules about devices.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
- name: an unhealthy device pages once although it is also unavailable, and a lost one is named
  interval: 1m
  input_series:
  - series: 'podresources_finding{job="podresources-exporter", node="n1", kind="device_unhealthy", namespace="ml", pod="trainer-0", subject="GPU-1"}'
    values: 1x10 stale
  - series: 'podresources_container_device_unavailable{job="podresources-exporter", node="n1", namespace="ml", pod="trainer-0", resource="gpu", device_id="GPU-1"}'
    values: 1x10 stale
  - series: 'podresources_pod_workload_info{job="podresources-exporter", node="n1", namespace="ml", pod="trainer-0", workload_type="statefulset", workload="trainer"}'
    values: 1x11
  - {series: 'podresources_finding{job="podresources-exporter", node="n2", kind="device_lost", subject="GPU-2"}', values: 1x10 stale}
  - {series: 'podresources_finding{job="podresources-exporter", node="n2", kind="device_lost", subject="GPU-3"}', values: 1x10 stale}
  alert_rule_test:
  - {alertname: PodDeviceUnhealthy, eval_time: 0m}
  - eval_time: 1m
    alertname: PodDeviceUnhealthy
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, namespace: ml, pod: trainer-0, workload_type: statefulset, workload: trainer}
      exp_annotations:
        summary: A pod holds a device that its plugin or driver reports as unhealthy.
        runbook_url: docs/alerts.md#poddeviceunhealthy
        description: >-
          ml/trainer-0 on n1 holds an unhealthy device. Recreate the pod so that it gets another, then read the log of the
          device's plugin or driver.
  - {alertname: PodDeviceUnavailable, eval_time: 10m}
  - {alertname: KubeletDeviceLost, eval_time: 4m}
  - eval_time: 5m
    alertname: KubeletDeviceLost
    exp_alerts:
    - exp_labels: {severity: warning, node: n2}
      exp_annotations:
        summary: A node has lost a device that no pod holds.
        runbook_url: docs/alerts.md#kubeletdevicelost
        description: "n2 no longer offers a device that it had: GPU-2, GPU-3. Check the device plugin and the kernel's log."
  promql_expr_test:
  - {eval_time: 11m, expr: 'ALERTS{node!=""}'}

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
