# What PodResizeStuck says.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
- name: the annotations follow the states and causes, and the labels stay
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x20
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x9 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x8 stale
  - series: 'podresources_pod_resize_state{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 1x8 stale
  - series: 'podresources_pod_resize_cause_info{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred", cause="cpu"}'
    values: 1x3 stale
  - series: 'podresources_pod_resize_cause_info{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred", cause="memory"}'
    values: _x4 1x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="error"}'
    values: _x6 360x2 stale
  - series: 'podresources_pod_resize_state{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="error"}'
    values: _x6 1x2 stale
  - series: 'podresources_pod_resize_cause_info{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="error", cause="memory_in_use"}'
    values: _x6 1x2 stale
  alert_rule_test:
  - alertname: PodResizeStuck
    eval_time: 2m
    exp_alerts: []
  - alertname: PodResizeStuck
    eval_time: 3m
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, namespace: shop, pod: web, uid: web-1}
      exp_annotations:
        summary: An in-place resize of a pod is stuck.
        runbook_url: docs/alerts.md#podresizestuck
        state: deferred
        cause: cpu
        description: >-
          The resize of shop/web on n1 is stuck. State deferred, cause cpu: ask for less, or evict pods to make room.
  - alertname: PodResizeStuck
    eval_time: 4m
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, namespace: shop, pod: web, uid: web-1}
      exp_annotations:
        summary: An in-place resize of a pod is stuck.
        runbook_url: docs/alerts.md#podresizestuck
        state: deferred
        cause: memory
        description: >-
          The resize of shop/web on n1 is stuck. State deferred, cause memory: ask for less, or evict pods to make room.
  - alertname: PodResizeStuck
    eval_time: 6m
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, namespace: shop, pod: web, uid: web-1}
      exp_annotations:
        summary: An in-place resize of a pod is stuck.
        runbook_url: docs/alerts.md#podresizestuck
        state: deferred, error
        cause: memory, memory_in_use
        description: >-
          The resize of shop/web on n1 is stuck. State deferred, cause memory: ask for less, or evict pods to make room.
          State error, cause memory_in_use: put the memory limit in force back, or free memory in the pod.
          A limit just above its use risks an OOM kill.
  - alertname: PodResizeStuck
    eval_time: 9m
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, namespace: shop, pod: web, uid: web-1}
      exp_annotations:
        summary: An in-place resize of a pod is stuck.
        runbook_url: docs/alerts.md#podresizestuck
        state: none
        cause: none
        description: >-
          The resize of shop/web on n1 is stuck. It shows no state now: it is settling, or the exporter is not
          reporting.
  - alertname: PodResizeStuck
    eval_time: 10m
    exp_alerts: []

- name: each state has a next step
  interval: 1m
  input_series:
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="big", uid="big-1", cluster="east"}'
    values: 0x10
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="big", uid="big-1", cluster="east", state="infeasible"}'
    values: 0x10
  - series: 'podresources_pod_resize_state{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="big", uid="big-1", cluster="east", state="infeasible"}'
    values: 1x10
  - series: 'podresources_pod_resize_cause_info{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="big", uid="big-1", cluster="east", state="infeasible", cause="node_capacity"}'
    values: 1x10
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="pinned", uid="pinned-1", cluster="east"}'
    values: 0x10
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="pinned", uid="pinned-1", cluster="east", state="infeasible"}'
    values: 0x10
  - series: 'podresources_pod_resize_state{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="pinned", uid="pinned-1", cluster="east", state="infeasible"}'
    values: 1x10
  - series: 'podresources_pod_resize_cause_info{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="pinned", uid="pinned-1", cluster="east", state="infeasible", cause="static_cpu_policy"}'
    values: 1x10
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="failing", uid="failing-1", cluster="east"}'
    values: 0x10
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="failing", uid="failing-1", cluster="east", state="error"}'
    values: 0x10
  - series: 'podresources_pod_resize_state{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="failing", uid="failing-1", cluster="east", state="error"}'
    values: 1x10
  - series: 'podresources_pod_resize_cause_info{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="failing", uid="failing-1", cluster="east", state="error", cause="other"}'
    values: 1x10
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="unanswered", uid="unanswered-1", cluster="east"}'
    values: 0x10
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="unanswered", uid="unanswered-1", cluster="east", state="proposed"}'
    values: 0x10
  - series: 'podresources_pod_resize_state{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="unanswered", uid="unanswered-1", cluster="east", state="proposed"}'
    values: 1x10
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="applying", uid="applying-1", cluster="east"}'
    values: 0x10
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="applying", uid="applying-1", cluster="east", state="in_progress"}'
    values: 0x10
  - series: 'podresources_pod_resize_state{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="applying", uid="applying-1", cluster="east", state="in_progress"}'
    values: 1x10
  alert_rule_test:
  - alertname: PodResizeStuck
    eval_time: 10m
    exp_alerts:
    - exp_labels: {severity: warning, cluster: east, node: n1, namespace: shop, pod: big, uid: big-1}
      exp_annotations:
        summary: An in-place resize of a pod is stuck.
        runbook_url: docs/alerts.md#podresizestuck
        state: infeasible
        cause: node_capacity
        description: >-
          The resize of shop/big on n1 is stuck. State infeasible, cause node_capacity: ask for less, or recreate the
          pod on a larger node.
    - exp_labels: {severity: warning, cluster: east, node: n1, namespace: shop, pod: pinned, uid: pinned-1}
      exp_annotations:
        summary: An in-place resize of a pod is stuck.
        runbook_url: docs/alerts.md#podresizestuck
        state: infeasible
        cause: static_cpu_policy
        description: >-
          The resize of shop/pinned on n1 is stuck. State infeasible, cause static_cpu_policy: the kubelet will not
          retry, so revert the resize or recreate the pod.
    - exp_labels: {severity: warning, cluster: east, node: n1, namespace: shop, pod: failing, uid: failing-1}
      exp_annotations:
        summary: An in-place resize of a pod is stuck.
        runbook_url: docs/alerts.md#podresizestuck
        state: error
        cause: other
        description: >-
          The resize of shop/failing on n1 is stuck. State error, cause other: read the pod's PodResizeInProgress
          condition.
    - exp_labels: {severity: warning, cluster: east, node: n1, namespace: shop, pod: unanswered, uid: unanswered-1}
      exp_annotations:
        summary: An in-place resize of a pod is stuck.
        runbook_url: docs/alerts.md#podresizestuck
        state: proposed
        cause: none
        description: >-
          The resize of shop/unanswered on n1 is stuck. State proposed: the kubelet has not answered, so check that it
          is running.
    - exp_labels: {severity: warning, cluster: east, node: n1, namespace: shop, pod: applying, uid: applying-1}
      exp_annotations:
        summary: An in-place resize of a pod is stuck.
        runbook_url: docs/alerts.md#podresizestuck
        state: in_progress
        cause: none
        description: >-
          The resize of shop/applying on n1 is stuck. State in_progress: read the logs of the kubelet and the
          container runtime.

- name: the description says what was asked, what would fit and who asked
  interval: 1m
  input_series:
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u"}'
    values: 0x5
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", state="deferred"}'
    values: 0x5
  - series: 'podresources_pod_resize_state{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", state="deferred"}'
    values: 1x5
  - series: 'podresources_container_desired_requests{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", container="app", resource="cpu", unit="core"}'
    values: 5x5
  - series: 'podresources_container_allocated_requests{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", container="app", resource="cpu", unit="core"}'
    values: 0.4x5
  - series: 'podresources_container_desired_requests{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", container="app", resource="memory", unit="byte"}'
    values: 8589934592x5
  - series: 'podresources_container_allocated_requests{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", container="app", resource="memory", unit="byte"}'
    values: 1073741824x5
  - series: 'podresources_pod_resize_headroom{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", resource="cpu", unit="core"}'
    values: 1.779x5
  - series: 'podresources_pod_resize_headroom{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", resource="memory", unit="byte"}'
    values: 2147483647x5
  - series: 'podresources_pod_resize_requester_info{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", manager="vpa-updater"}'
    values: 1x5
  - series: 'podresources_pod_workload_info{job="podresources-exporter", node="n1", namespace="shop", pod="web", uid="u", workload_type="deployment", workload="store"}'
    values: 1x5
  alert_rule_test:
  - alertname: PodResizeStuck
    eval_time: 3m
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, namespace: shop, pod: web, uid: u, workload_type: deployment, workload: store}
      exp_annotations:
        summary: An in-place resize of a pod is stuck.
        runbook_url: docs/alerts.md#podresizestuck
        state: deferred
        cause: none
        description: >-
          The resize of shop/web on n1 is stuck. State deferred: ask for less, or evict pods to make room. Container app asks
          for 5 CPUs. Container app asks for 8Gi of memory. The whole pod would fit with 2047Mi of memory. The whole pod
          would fit with 1.779 CPUs. It was asked for by vpa-updater.
