name: podresources-exporter
rules:
- alert: PodResourcesSourceDown
  expr: max by (cluster, node, source) (podresources_source_up{${selector}}) == 0
  annotations:
    summary: The exporter cannot read one of its sources.
    description: >-
      The exporter on {{ $labels.node }} cannot read its {{ $labels.source }} source. Run its check command for the remedy.

- alert: PodResourcesExporterDown
  expr: max by (cluster, node, job, instance) (up{${selector}}) == 0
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
