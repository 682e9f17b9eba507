# A node that shuts down loses its kubelet just before its exporter. So without scrapes, this holds only for an outage
# that was seen to last a minute.
- alert: PodResourcesSourceDown
  expr: |
    max by (cluster, node, source) (
      label_replace(
        max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="source_down"}[${gap}]),
        "source", "$1", "subject", "(.*)"
      )
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
    and on (cluster, node) (
      podresources_poll_timestamp_seconds{${selector}}
      or max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="source_down"}[${gap}])
      - min_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="source_down"}[${gap}]) >= 60
    )
  annotations:
    summary: The exporter cannot read one of its sources.
    description: >-
      The exporter on {{ $labels.node }} cannot read its {{ $labels.source }} source.
      `kubectl podresources inspect {{ $labels.node }}` gives the remedy.

- alert: PodResourcesDriftBlind
  expr: |
    group by (cluster, node) (last_over_time(podresources_containers_unchecked{${selector}, reason="not_found"}[${gap}]) > 0)
    and on (cluster, node) last_over_time(podresources_feature_available{${selector}, feature="drift"}[${gap}]) == 0
    unless on (cluster, node) podresources_feature_available{${selector}, feature="drift"} == 1
  annotations:
    summary: The drift check finds no container on a node.
    description: >-
      The exporter on {{ $labels.node }} finds no container's cgroup, so PodCgroupDrift cannot fire for them. Check that
      the kubelet and the container runtime use the same cgroup driver.

# A scrape job may also find the relay's container, or an old pod during a rollout. One live target is enough.
- alert: PodResourcesExporterDown
  expr: |
    max by (cluster, node, job, instance) (up{${selector}}) == 0
    unless on (cluster, node, job) up{${selector}, node!=""} == 1
  annotations:
    summary: Prometheus cannot scrape an exporter.
    description: >-
      The exporter at {{ $labels.instance }}{{ with $labels.node }} on {{ . }}{{ end }} does not answer scrapes. Read its
      pod's events and log.

# kube-state-metrics tells a node that lost its exporter from one that left the cluster. A target may lack the node label.
- alert: PodResourcesExporterMissing
  expr: |
    group by (cluster, node) (last_over_time(podresources_poll_timestamp_seconds{${selector}}[6h]))
    and on (cluster, node) kube_node_info
    unless on (cluster, node) (up{${selector}} or podresources_poll_timestamp_seconds{${selector}})
  annotations:
    summary: A node that had an exporter has none.
    description: >-
      {{ $labels.node }} is still in the cluster, but Prometheus has no exporter there to scrape, so the node's other alerts
      end whether or not their faults do. Read the DaemonSet's events.

- alert: PodResourcesExporterAbsent
  expr: |
    absent(up{${selector}})
  annotations:
    summary: Prometheus knows of no exporter.
    description: >-
      No target matches the rules' selector, so no other alert can start. Check the monitor and the job label.
