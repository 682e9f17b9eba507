# The alerts about the exporter itself.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
- name: an exporter is down
  interval: 1m
  input_series:
  - series: 'up{job="podresources-exporter", instance="a", cluster="east", node="n1"}'
    values: 0x6 1
  - series: 'up{job="podresources-exporter", instance="b", node="n2"}'
    values: 1x7
  - series: 'up{job="other", instance="c"}'
    values: 0x7
  alert_rule_test:
  - alertname: PodResourcesExporterDown
    eval_time: 4m
    exp_alerts: []
  - alertname: PodResourcesExporterDown
    eval_time: 5m
    exp_alerts:
    - exp_labels: {severity: warning, cluster: east, node: n1, job: podresources-exporter, instance: a}
      exp_annotations:
        summary: Prometheus cannot scrape an exporter.
        description: >-
          The exporter at a on n1 does not answer scrapes. Read its pod's events and log.
  - alertname: PodResourcesExporterDown
    eval_time: 7m
    exp_alerts: []

- name: no exporter is a target
  interval: 1m
  input_series:
  - series: 'up{job="podresources-exporter", instance="a", cluster="east", node="n1"}'
    values: 1 stale _x6 1
  - series: 'up{job="other", instance="c"}'
    values: 1x8
  alert_rule_test:
  - alertname: PodResourcesExporterAbsent
    eval_time: 5m
    exp_alerts: []
  - alertname: PodResourcesExporterAbsent
    eval_time: 6m
    exp_alerts:
    - exp_labels: {severity: warning, job: podresources-exporter}
      exp_annotations:
        summary: Prometheus knows of no exporter.
        description: >-
          No target matches the rules' selector, so no other alert can start. Check the monitor and the job label.
  - alertname: PodResourcesExporterAbsent
    eval_time: 8m
    exp_alerts: []

- name: a dead target beside a live one on the same node is no outage
  interval: 1m
  input_series:
  - {series: 'up{job="podresources-exporter", instance="a:10078", node="n1"}', values: 1x10}
  - {series: 'up{job="podresources-exporter", instance="a:80", node="n1"}', values: 0x10}
  alert_rule_test:
  - {alertname: PodResourcesExporterDown, eval_time: 10m}

- name: an exporter is missing only from a node that had one, has no target, and is still in its cluster
  interval: 1m
  input_series:
  - {series: 'podresources_poll_timestamp_seconds{job="podresources-exporter", cluster="east", node="missing"}', values: 0 stale _x18 1200+60x5}
  - {series: 'up{job="podresources-exporter", cluster="east", node="missing"}', values: 1 stale _x18 1x5}
  - {series: 'kube_node_info{cluster="east", node="missing"}', values: 1x25}
  - {series: 'podresources_poll_timestamp_seconds{job="podresources-exporter", cluster="east", node="deleted"}', values: 0 stale}
  - {series: 'kube_node_info{cluster="east", node="deleted"}', values: 1x3 stale}
  - {series: 'kube_node_info{cluster="west", node="deleted"}', values: 1x25}
  - {series: 'podresources_poll_timestamp_seconds{job="podresources-exporter", cluster="east", node="down"}', values: 0 stale}
  - {series: 'up{job="podresources-exporter", cluster="east", node="down"}', values: 1 0x24}
  - {series: 'kube_node_info{cluster="east", node="down"}', values: 1x25}
  - {series: 'podresources_poll_timestamp_seconds{job="podresources-exporter", cluster="east", node="target-has-no-node"}', values: 0+60x25}
  - {series: 'kube_node_info{cluster="east", node="target-has-no-node"}', values: 1x25}
  - {series: 'kube_node_info{cluster="east", node="never-had-one"}', values: 1x25}
  alert_rule_test:
  - {alertname: PodResourcesExporterMissing, eval_time: 10m}
  - alertname: PodResourcesExporterMissing
    eval_time: 11m
    exp_alerts:
    - exp_labels: {severity: warning, cluster: east, node: missing}
      exp_annotations:
        summary: A node that had an exporter has none.
        description: >-
          missing is still in the cluster, but Prometheus has no exporter there to scrape, so the node's other alerts end
          whether or not their faults do. Read the DaemonSet's events.
  - {alertname: PodResourcesExporterMissing, eval_time: 20m}

- name: a missing exporter is forgotten after six hours
  interval: 4m
  input_series:
  - {series: 'podresources_poll_timestamp_seconds{job="podresources-exporter", node="n1"}', values: 0 stale}
  - {series: 'kube_node_info{node="n1"}', values: 1x91}
  promql_expr_test:
  - {eval_time: 359m, expr: 'count(ALERTS{node="n1"})', exp_samples: [{labels: '{}', value: 1}]}
  - {eval_time: 361m, expr: 'ALERTS{node="n1"}'}

- name: a node that shuts down, its kubelet first, raises no alert for its sources
  interval: 1m
  input_series:
  - {series: 'podresources_poll_timestamp_seconds{job="podresources-exporter", node="n1"}', values: 0+60x3 stale}
  - {series: 'podresources_root_finding_timestamp_seconds{job="podresources-exporter", node="n1", kind="source_down", subject="podresources"}', values: _x3 180 stale}
  promql_expr_test:
  - {eval_time: 20m, expr: 'count_over_time(ALERTS{node="n1", alertstate="firing"}[1h])'}

- name: drift is blind on one node through a slow rollout, misses one container on another, and is off on a third
  interval: 1m
  input_series:
  - {series: 'podresources_containers_unchecked{job="podresources-exporter", node="n1", instance="old", reason="not_found"}', values: 9x16 stale}
  - {series: 'podresources_feature_available{job="podresources-exporter", node="n1", instance="old", feature="drift"}', values: 0x16 stale}
  - {series: 'podresources_containers_unchecked{job="podresources-exporter", node="n1", instance="new", reason="not_found"}', values: _x27 9x2 stale}
  - {series: 'podresources_feature_available{job="podresources-exporter", node="n1", instance="new", feature="drift"}', values: _x27 0x2 1x5}
  - {series: 'podresources_containers_unchecked{job="podresources-exporter", node="n2", reason="not_found"}', values: 1x35}
  - {series: 'podresources_feature_available{job="podresources-exporter", node="n2", feature="drift"}', values: 1x35}
  - {series: 'podresources_feature_available{job="podresources-exporter", node="n3", feature="drift"}', values: 0x35}
  alert_rule_test:
  - alertname: PodResourcesDriftBlind
    eval_time: 15m
    exp_alerts:
    - exp_labels: {severity: info, node: n1}
      exp_annotations:
        summary: The drift check finds no container on a node.
        description: >-
          The exporter on n1 finds no container's cgroup, so PodCgroupDrift cannot fire for them. Check that the kubelet
          and the container runtime use the same cgroup driver.
  promql_expr_test:
  - eval_time: 35m
    expr: sum by (node) (count_over_time(ALERTS{alertname="PodResourcesDriftBlind", alertstate="firing"}[1h]))
    exp_samples: [{labels: '{node="n1"}', value: 15}]
