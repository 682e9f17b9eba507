# What is particular to one alert. test/deploy/alerts_test.go has every alert's labels and wait, through rollouts and gaps.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
- name: a stuck resize keeps its labels while its states change, and its annotations follow them
  interval: 1m
  input_series:
  - {series: 'podresources_poll_timestamp_seconds{job="podresources-exporter", node="n1"}', values: 0+60x2}
  - {series: 'podresources_root_finding_timestamp_seconds{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", kind="resize", subject="deferred"}', values: 0 60 stale}
  - {series: 'podresources_root_finding_timestamp_seconds{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", kind="resize", subject="error"}', values: _ 60 stale}
  - {series: 'podresources_root_finding_timestamp_seconds{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", kind="resize"}', values: _ _ 120}
  - {series: 'podresources_pod_resize_state{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", state="deferred"}', values: 1 1 stale}
  - {series: 'podresources_pod_resize_cause_info{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", state="deferred", cause="cpu"}', values: 1 1 stale}
  - {series: 'podresources_pod_resize_state{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", state="error"}', values: _ 1 stale}
  - {series: 'podresources_pod_resize_cause_info{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", state="error", cause="memory_in_use"}', values: _ 1 stale}
  - {series: 'podresources_pod_resize_state{job="podresources-exporter", node="n1", namespace="shop", pod="other", uid="o", state="infeasible"}', values: 1x2}
  alert_rule_test:
  - alertname: PodResizeStuck
    eval_time: 0m
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, namespace: shop, pod: web, uid: u}
      exp_annotations:
        summary: An in-place resize of a pod is stuck.
        state: deferred
        cause: cpu
        description: >-
          The resize of shop/web on n1 is stuck. State deferred, cause cpu.
          `kubectl podresources inspect shop/web` gives the next step.
  - alertname: PodResizeStuck
    eval_time: 1m
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, namespace: shop, pod: web, uid: u}
      exp_annotations:
        summary: An in-place resize of a pod is stuck.
        state: deferred, error
        cause: cpu, memory_in_use
        description: >-
          The resize of shop/web on n1 is stuck. State deferred, cause cpu. State error, cause memory_in_use.
          `kubectl podresources inspect shop/web` gives the next step.
  - alertname: PodResizeStuck
    eval_time: 2m
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, namespace: shop, pod: web, uid: u}
      exp_annotations:
        summary: An in-place resize of a pod is stuck.
        state: none
        cause: none
        description: >-
          The resize of shop/web on n1 is stuck.
          `kubectl podresources inspect shop/web` gives the next step.

- name: an alert about a node names the devices or the file at fault
  interval: 1m
  input_series:
  - {series: 'podresources_poll_timestamp_seconds{job="podresources-exporter", node="n1"}', values: 0+60x5}
  - {series: 'podresources_root_finding_timestamp_seconds{job="podresources-exporter", node="n1", kind="device_lost", subject="GPU-2"}', values: 0+60x5}
  - {series: 'podresources_root_finding_timestamp_seconds{job="podresources-exporter", node="n1", kind="device_lost", subject="GPU-3"}', values: 0+60x5}
  - {series: 'podresources_root_finding_timestamp_seconds{job="podresources-exporter", node="n1", kind="device_tainted", subject="dra/n1/gpu-0"}', values: 0+60x5}
  - {series: 'podresources_root_finding_timestamp_seconds{job="podresources-exporter", node="n1", kind="kubelet_not_starting", subject="kubelet"}', values: 0+60x5}
  - {series: 'podresources_finding{job="podresources-exporter", node="n1", kind="device_lost", subject="GPU-3"}', values: 1x5}
  - {series: 'podresources_finding{job="podresources-exporter", node="n1", kind="device_lost", subject="GPU-2"}', values: 1x5}
  - {series: 'podresources_finding{job="podresources-exporter", node="n2", kind="device_lost", subject="GPU-9"}', values: 1x5}
  - {series: 'podresources_finding{job="podresources-exporter", node="n1", kind="device_tainted", subject="dra/n1/gpu-0"}', values: 1x5}
  - {series: 'podresources_finding{job="podresources-exporter", node="n1", kind="state_refused", subject="cpu_manager_state"}', values: 1x5}
  alert_rule_test:
  - alertname: KubeletDeviceLost
    eval_time: 5m
    exp_alerts:
    - exp_labels: {severity: warning, node: n1}
      exp_annotations:
        summary: A node has lost a device that no pod holds.
        description: >-
          n1 no longer offers a device that it had. Lost: GPU-2. Lost: GPU-3. Check the device plugin and the kernel's log.
  - alertname: NodeDeviceTainted
    eval_time: 5m
    exp_alerts:
    - exp_labels: {severity: warning, node: n1}
      exp_annotations:
        summary: A DRA driver has tainted a device.
        description: >-
          A driver on n1 has tainted a device. Tainted: dra/n1/gpu-0. Read the driver's log.
  - alertname: KubeletNotStarting
    eval_time: 5m
    exp_alerts:
    - exp_labels: {severity: critical, node: n1}
      exp_annotations:
        summary: A kubelet exits each time that it starts.
        description: >-
          The kubelet on n1 does not get through its start, so no pod there can start, stop or be resized. Its state file
          cpu_manager_state is at fault. Read the kubelet's log on the node.
  - {alertname: KubeletStateRefused, eval_time: 5m}

- name: with no scrape an alert holds for 15m, and a node of the same name in another cluster does not end it
  interval: 1m
  input_series:
  - {series: 'podresources_poll_timestamp_seconds{job="podresources-exporter", cluster="east", node="n1"}', values: 0 stale}
  - {series: 'podresources_root_finding_timestamp_seconds{job="podresources-exporter", cluster="east", node="n1", kind="oom_after_resize"}', values: 0 stale}
  - {series: 'podresources_poll_timestamp_seconds{job="podresources-exporter", cluster="west", node="n1"}', values: 0+60x16}
  promql_expr_test:
  - {eval_time: 14m, expr: 'count by (cluster) (ALERTS{node="n1"})', exp_samples: [{labels: '{cluster="east"}', value: 1}]}
  - {eval_time: 16m, expr: 'ALERTS{node="n1"}'}

- name: rejections count while they are recent, even once the pod is deleted
  interval: 1m
  input_series:
  - series: 'podresources_pod_rejected_timestamp_seconds{job="podresources-exporter", instance="a", cluster="east", node="n1", namespace="ml", pod="old", reason="TopologyAffinityError"}'
    values: _x20 60x20
  - series: 'podresources_pod_rejected_timestamp_seconds{job="podresources-exporter", instance="a", cluster="east", node="n1", namespace="ml", pod="kept", reason="TopologyAffinityError"}'
    values: _x22 1300x18
  - series: 'podresources_pod_rejected_timestamp_seconds{job="podresources-exporter", instance="a", cluster="east", node="n1", namespace="ml", pod="deleted", reason="TopologyAffinityError"}'
    values: _x22 1310 stale
  alert_rule_test:
  - alertname: PodAdmissionRejected
    eval_time: 21m
    exp_alerts: []
  - alertname: PodAdmissionRejected
    eval_time: 36m
    exp_alerts:
    - exp_labels: {severity: warning, cluster: east, node: n1, namespace: ml, reason: TopologyAffinityError}
      exp_annotations:
        summary: A kubelet has recently rejected pods that were scheduled to it.
        description: >-
          n1 recently rejected 2 of the pods in ml with TopologyAffinityError. Compare what they ask for with what
          each NUMA node has free.
  - alertname: PodAdmissionRejected
    eval_time: 37m
    exp_alerts: []
