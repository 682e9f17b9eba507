# The alerts about what a resize did afterwards.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
- name: a kill, throttling and a variable that is too high each alert, and a harmless variable does not
  interval: 1m
  input_series:
  - series: 'podresources_finding{job="podresources-exporter", node="n1", kind="oom_after_resize", severity="warning", namespace="shop", pod="cache", container="store", subject="memory"}'
    values: 1x20 stale
  - series: 'podresources_finding{job="podresources-exporter", node="n1", kind="throttled_after_resize", severity="warning", namespace="shop", pod="web", container="app", subject="cpu"}'
    values: 1x20 stale
  - series: 'podresources_finding{job="podresources-exporter", node="n1", kind="stale_limit", severity="warning", namespace="shop", pod="web", container="app", subject="GOMEMLIMIT"}'
    values: 1x20 stale
  - series: 'podresources_finding{job="podresources-exporter", node="n1", kind="stale_limit", severity="info", namespace="shop", pod="web", container="app", subject="GOMAXPROCS"}'
    values: 1x21
  - series: 'podresources_pod_workload_info{job="podresources-exporter", node="n1", namespace="shop", pod="cache", workload_type="statefulset", workload="cache"}'
    values: 1x21
  alert_rule_test:
  - eval_time: 0m
    alertname: PodOOMKilledAfterResize
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, namespace: shop, pod: cache, container: store, workload_type: statefulset, workload: cache}
      exp_annotations:
        summary: A container was OOM-killed after a resize lowered its memory limit.
        runbook_url: docs/alerts.md#podoomkilledafterresize
        description: >-
          Container store in shop/cache on n1 was OOM-killed within an hour of a resize that lowered its memory limit. Put
          the old limit back.
  - {alertname: PodThrottledAfterResize, eval_time: 0m}
  - eval_time: 1m
    alertname: PodThrottledAfterResize
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, namespace: shop, pod: web, container: app}
      exp_annotations:
        summary: A container is throttled since a resize lowered its CPU limit.
        runbook_url: docs/alerts.md#podthrottledafterresize
        description: >-
          Container app in shop/web on n1 is throttled in over half of its periods since a resize lowered its CPU limit.
          Put the old limit back.
  - {alertname: PodMemoryVariableTooHigh, eval_time: 4m}
  - eval_time: 5m
    alertname: PodMemoryVariableTooHigh
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, namespace: shop, pod: web, container: app, variable: GOMEMLIMIT}
      exp_annotations:
        summary: A container was told of a memory limit that a resize has since lowered.
        runbook_url: docs/alerts.md#podmemoryvariabletoohigh
        description: >-
          GOMEMLIMIT of container app in shop/web on n1 still has its old, higher memory limit. Put that limit back, or
          restart the container.
  promql_expr_test:
  - {eval_time: 21m, expr: 'ALERTS{node="n1"}'}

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
