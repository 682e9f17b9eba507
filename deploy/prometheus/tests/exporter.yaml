# Each alert is quiet before its time, fires, and resolves.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
- name: a source is down
  interval: 1m
  input_series:
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", cluster="east", node="n1", source="pods"}'
    values: 0x6 1
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", cluster="east", node="n1", source="cgroups"}'
    values: 1x7
  alert_rule_test:
  - alertname: PodResourcesSourceDown
    eval_time: 4m
    exp_alerts: []
  - alertname: PodResourcesSourceDown
    eval_time: 5m
    exp_alerts:
    - exp_labels: {severity: warning, cluster: east, node: n1, source: pods}
      exp_annotations:
        summary: The exporter cannot read one of its sources.
        runbook_url: docs/alerts.md#podresourcessourcedown
        description: >-
          The exporter on n1 cannot read its pods source. Run its check command for the remedy.
  - alertname: PodResourcesSourceDown
    eval_time: 7m
    exp_alerts: []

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
        runbook_url: docs/alerts.md#podresourcesexporterdown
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
        runbook_url: docs/alerts.md#podresourcesexporterabsent
        description: >-
          No target matches the rules' selector, so no other alert can fire. Check the monitor and the job label.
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
