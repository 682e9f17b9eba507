name: podresources-exporter
rules:
- alert: PodResourcesExporterDown
  # A scrape job may also find the relay's container, or an old pod during a rollout. One live target is enough.
  expr: |
    max by (cluster, node, job, instance) (up{${selector}}) == 0
    unless on (cluster, node, job) up{${selector}, node!=""} == 1
  annotations:
    summary: Prometheus cannot scrape an exporter.
    description: >-
      The exporter at {{ $labels.instance }}{{ with $labels.node }} on {{ . }}{{ end }} does not answer scrapes. Read its
      pod's events and log.

- alert: PodResourcesExporterAbsent
  expr: |
    absent(up{${selector}})
  annotations:
    summary: Prometheus knows of no exporter.
    description: No target matches the rules' selector, so no other alert can fire. Check the monitor and the job label.
