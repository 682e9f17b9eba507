name: podresources-exporter
rules:
- alert: PodResourcesSourceDown
  # One fault pages once: a damaged or refused state file has an alert of its own, and keeps the kubelet down.
  expr: |
    max by (cluster, node, source) (podresources_source_up{${selector}}) == 0
    unless on (cluster, node, source) (
      podresources_source_up{${selector}, source=~"checkpoints|podresources|allocatable"}
      and on (cluster, node) podresources_checkpoint_state{${selector}, state="corrupt"}
      or podresources_source_up{${selector}, source=~"podresources|allocatable"}
      and on (cluster, node) podresources_finding{${selector}, kind="state_refused"}
    )
  annotations:
    summary: The exporter cannot read one of its sources.
    description: >-
      The exporter on {{ $labels.node }} cannot read its {{ $labels.source }} source. Run its check command for the remedy.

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

- alert: PodResourcesDriftBlind
  defaults: {severity: info, for: 15m}
  expr: |
    group by (cluster, node) (podresources_containers_unchecked{${selector}, reason="not_found"} > 0)
    and on (cluster, node) podresources_feature_available{${selector}, feature="drift"} == 0
  annotations:
    summary: The drift check finds no container on a node.
    description: >-
      The exporter on {{ $labels.node }} finds no container's cgroup, so PodCgroupDrift cannot fire for them. Check that
      the kubelet and the container runtime use the same cgroup driver.
