# When PodResizeStuck fires, holds and resolves. Each value is one scrape, a minute after the last, and times are
# seconds from the first. Each case gives the first and last minute in which the alert fires and how many minutes that
# makes, so a break or a second alert for the pod shows in the count.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
- name: each state has its own threshold, and the alert ends with the resize
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x40
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="deferred", uid="deferred-1"}'
    values: _ 60x14 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="deferred", uid="deferred-1", state="deferred"}'
    values: _ 60x14 stale
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="infeasible", uid="infeasible-1"}'
    values: _ 60x14 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="infeasible", uid="infeasible-1", state="infeasible"}'
    values: _ 60x14 stale
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="error", uid="error-1"}'
    values: _ 60x14 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="error", uid="error-1", state="error"}'
    values: _ 60x14 stale
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="applying", uid="applying-1"}'
    values: _ 60x14 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="applying", uid="applying-1", state="in_progress"}'
    values: _ 60x14 stale
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="unanswered", uid="unanswered-1"}'
    values: _ 60x14 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="unanswered", uid="unanswered-1", state="proposed"}'
    values: _ 60x14 stale
  promql_expr_test:
  - expr: &firstMinute sum by (pod) (min_over_time(timestamp(ALERTS{alertname="PodResizeStuck"})[1h:1m]) / 60)
    eval_time: 40m
    exp_samples:
    - {labels: '{pod="deferred"}', value: 4}
    - {labels: '{pod="infeasible"}', value: 2}
    - {labels: '{pod="error"}', value: 6}
    - {labels: '{pod="applying"}', value: 11}
    - {labels: '{pod="unanswered"}', value: 11}
  - expr: &lastMinute sum by (pod) (max_over_time(timestamp(ALERTS{alertname="PodResizeStuck"})[1h:1m]) / 60)
    eval_time: 40m
    exp_samples:
    - {labels: '{pod="deferred"}', value: 15}
    - {labels: '{pod="infeasible"}', value: 15}
    - {labels: '{pod="error"}', value: 15}
    - {labels: '{pod="applying"}', value: 15}
    - {labels: '{pod="unanswered"}', value: 15}
  - expr: &minutesFiring sum by (pod) (count_over_time(ALERTS{alertname="PodResizeStuck"}[1h]))
    eval_time: 40m
    exp_samples:
    - {labels: '{pod="deferred"}', value: 12}
    - {labels: '{pod="infeasible"}', value: 14}
    - {labels: '{pod="error"}', value: 10}
    - {labels: '{pod="applying"}', value: 5}
    - {labels: '{pod="unanswered"}', value: 5}

- name: a resize that ends within its threshold is quiet
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x40
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: _ 60x2 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: _ 60x2 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: []
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: []
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: []

- name: a state's clock starts with that state
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x40
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x7 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="proposed"}'
    values: 0x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: _x5 300x2 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: []
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: []
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: []

- name: an old resize fires at first sight
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: _x20 1x20
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: _x20 60x2 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: _x20 60x2 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 20}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 22}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]

- name: a scrape that only lingers does not age a resize
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1 1
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0 0
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0 0
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: []
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: []
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: []

- name: two states give one alert
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x40
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x9 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x9 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="error"}'
    values: 0x9 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 9}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 7}]

# In minute 8 the resize has a start and no state.
- name: it holds through a new state and while the resize settles
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x40
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x8 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="proposed"}'
    values: _x5 290 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="in_progress"}'
    values: _x6 350x1 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 8}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 6}]

# The gap is longer than the five minutes that Prometheus looks back, and another node reports throughout.
- name: it holds across failed scrapes
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x4 stale _x5 1x29
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x4 stale _x5 0x2 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x4 stale _x5 0x2 stale
  - series: 'podresources_source_up{job="podresources-exporter", instance="other", node="n2", source="pods"}'
    values: 1x40
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 13}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 11}]

- name: it holds across a restart that moves the start and resets the state's clock
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x4 stale
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x4 stale
  - series: 'podresources_source_up{job="podresources-exporter", instance="b", node="n1", source="pods"}'
    values: _x7 1x33
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="b", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: _x7 45x1 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="b", node="n1", namespace="shop", pod="web", uid="web-1", state="proposed"}'
    values: _x7 410x1 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 8}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 6}]

- name: it holds across a restart that cannot date the resize, and another pod inherits nothing
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x9 stale
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x9 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x9 stale
  - series: 'podresources_source_up{job="podresources-exporter", instance="b", node="n1", source="pods"}'
    values: _x12 1x28
  - series: 'process_start_time_seconds{job="podresources-exporter", instance="b", node="n1"}'
    values: _x12 700x28
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="b", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: _x12 702x8 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="b", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: _x12 702x8 stale
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="b", node="n1", namespace="shop", pod="young", uid="young-1"}'
    values: _x12 702x1 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="b", node="n1", namespace="shop", pod="young", uid="young-1", state="deferred"}'
    values: _x12 702x1 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 20}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 18}]

- name: it holds when a restart moves the start back
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x4 stale
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 2x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="infeasible"}'
    values: 2x4 stale
  - series: 'podresources_source_up{job="podresources-exporter", instance="b", node="n1", source="pods"}'
    values: _x7 1x33
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="b", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: _x7 1x1 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 2}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 8}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 7}]

- name: an old and a new exporter at once give one alert
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x6 stale
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 1x6 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 1x6 stale
  - series: 'podresources_source_up{job="podresources-exporter", instance="b", node="n1", source="pods"}'
    values: _x5 1x35
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="b", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: _x5 0x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="b", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: _x5 0x4 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 4}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 9}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 6}]

- name: it holds while a restarted exporter cannot see pods
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x4 stale
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x4 stale
  - series: 'podresources_source_up{job="podresources-exporter", instance="b", node="n1", source="podresources"}'
    values: _x6 1x34
  - series: 'podresources_source_up{job="podresources-exporter", instance="b", node="n1", source="pods"}'
    values: _x6 0x3 1x30
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="b", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: _x10 0x1 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="b", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: _x10 0x1 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 11}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 9}]

- name: it resolves although another source is down
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x40
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="cgroups"}'
    values: 0x40
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x4 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 4}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 2}]

- name: a resize that closed during a gap resolves at the first scrape
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x4 stale
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x4 stale
  - series: 'podresources_source_up{job="podresources-exporter", instance="b", node="n1", source="pods"}'
    values: _x8 1x32
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 7}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 5}]

- name: it gives up on a node that stays silent
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x4 stale
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x4 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 18}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 16}]

- name: the next resize does not inherit it, even with no scrape between them
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x40
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x4 241x5 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="in_progress"}'
    values: _x5 241x5 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 4}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 2}]

- name: nor does it when the node's clock is a little behind
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x40
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x4 232x5 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="in_progress"}'
    values: _x5 232x5 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 4}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 2}]

- name: nor does one that began during a gap
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x4 stale
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x4 stale
  - series: 'podresources_source_up{job="podresources-exporter", instance="b", node="n1", source="pods"}'
    values: _x8 1x32
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="b", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: _x8 330x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="b", node="n1", namespace="shop", pod="web", uid="web-1", state="in_progress"}'
    values: _x8 330x4 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 7}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 5}]

- name: nor does one that is seen before the old exporter's series go stale
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x4 _x2 stale
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x4 _x2 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x4 _x2 stale
  - series: 'podresources_source_up{job="podresources-exporter", instance="b", node="n1", source="pods"}'
    values: _x5 1x35
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="b", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: _x5 270x8 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="b", node="n1", namespace="shop", pod="web", uid="web-1", state="in_progress"}'
    values: _x5 270x8 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 6}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 4}]

- name: nor does one that is reported while the pod source is down
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x4 0x35
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x4 270x5 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="in_progress"}'
    values: _x5 270x5 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 4}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 2}]

- name: the next resize can be stuck in its own right
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 1x40
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1"}'
    values: 0x4 270x4 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", state="deferred"}'
    values: 0x4 270x4 stale
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 9}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 4}]

- name: a node of the same name in another cluster does not end a gap
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", cluster="east", source="pods"}'
    values: 1x4 stale _x2 1x32
  - series: 'podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", cluster="east"}'
    values: 0x4 stale _x2 0 stale
  - series: 'podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", instance="a", node="n1", namespace="shop", pod="web", uid="web-1", cluster="east", state="deferred"}'
    values: 0x4 stale
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", cluster="west", source="pods"}'
    values: 1x40
  promql_expr_test:
  - expr: *firstMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 3}]
  - expr: *lastMinute
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 8}]
  - expr: *minutesFiring
    eval_time: 40m
    exp_samples: [{labels: '{pod="web"}', value: 6}]
