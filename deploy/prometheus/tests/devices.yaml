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

- name: taints, devices that the Node lacks, a stuck release and a claim each page once, and not beside their cause
  interval: 1m
  input_series:
  - {series: 'podresources_finding{job="podresources-exporter", node="n1", kind="device_tainted", subject="dra/n1/gpu-0"}', values: 1x5 stale}
  - {series: 'podresources_finding{job="podresources-exporter", node="n1", kind="device_tainted", subject="dra/n1/gpu-1"}', values: 1x5 stale}
  - {series: 'podresources_finding{job="podresources-exporter", node="n1", kind="device_unhealthy", namespace="ml", pod="sick", subject="dra/n1/gpu-1"}', values: 1x5 stale}
  - {series: 'podresources_finding{job="podresources-exporter", node="n1", kind="devices_not_advertised", subject="example.com/gpu"}', values: 1x5 stale}
  - {series: 'podresources_finding{job="podresources-exporter", node="n1", kind="release_stuck", namespace="ml", pod="old"}', values: 1x5 stale}
  - {series: 'podresources_finding{job="podresources-exporter", node="n1", kind="claim_not_prepared", namespace="ml", pod="new"}', values: 1x5 stale}
  - {series: 'podresources_finding{job="podresources-exporter", node="n2", kind="device_tainted", subject="dra/n2/gpu-0"}', values: 1x5 stale}
  - {series: 'podresources_finding{job="podresources-exporter", node="n2", kind="device_unhealthy", namespace="ml", pod="ill", subject="dra/n2/gpu-0"}', values: 1x5 stale}
  - {series: 'podresources_finding{job="podresources-exporter", node="n3", kind="kubelet_not_starting", subject="kubelet"}', values: 1x5 stale}
  - {series: 'podresources_finding{job="podresources-exporter", node="n3", kind="devices_not_advertised", subject="example.com/gpu"}', values: 1x5 stale}
  - {series: 'podresources_finding{job="podresources-exporter", node="n3", kind="release_stuck", namespace="ml", pod="a"}', values: 1x5 stale}
  - {series: 'podresources_finding{job="podresources-exporter", node="n3", kind="claim_not_prepared", namespace="ml", pod="b"}', values: 1x5 stale}
  alert_rule_test:
  - {alertname: NodeDeviceTainted, eval_time: 4m}
  - eval_time: 5m
    alertname: NodeDeviceTainted
    exp_alerts:
    - exp_labels: {severity: warning, node: n1}
      exp_annotations:
        summary: A DRA driver has tainted a device.
        runbook_url: docs/alerts.md#nodedevicetainted
        description: A driver on n1 has tainted dra/n1/gpu-0, dra/n1/gpu-1. Read the driver's log.
  - {alertname: KubeletDevicesNotAdvertised, eval_time: 4m}
  - eval_time: 5m
    alertname: KubeletDevicesNotAdvertised
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, resource: example.com/gpu}
      exp_annotations:
        summary: A kubelet has devices that the scheduler does not know of.
        runbook_url: docs/alerts.md#kubeletdevicesnotadvertised
        description: >-
          The kubelet on n1 offers more of example.com/gpu than its Node says, so no pod is scheduled onto the rest. Read the
          kubelet's log, and restart the device plugin.
  - eval_time: 1m
    alertname: PodReleaseStuck
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, namespace: ml, pod: old}
      exp_annotations:
        summary: A deleted pod still holds devices or exclusive CPUs.
        runbook_url: docs/alerts.md#podreleasestuck
        description: >-
          ml/old on n1 should have been gone five minutes ago, and still holds devices or exclusive CPUs. Read its events.
          Deleting it by force does not free them.
  - eval_time: 1m
    alertname: PodClaimNotPrepared
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, namespace: ml, pod: new}
      exp_annotations:
        summary: A pod cannot start because its claims are not prepared.
        runbook_url: docs/alerts.md#podclaimnotprepared
        description: >-
          ml/new has waited over ten minutes on n1 for its claims to be prepared. Read its events, and check the DRA driver's
          pod on that node.
  promql_expr_test:
  - {eval_time: 6m, expr: 'ALERTS{node!=""}'}
