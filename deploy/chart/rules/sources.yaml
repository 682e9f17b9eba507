name: podresources-node
rules:
- alert: PodResourcesSourceDown
  # One fault pages once. A kubelet that does not start, and a state file that keeps it down, have alerts of their own.
  # The Node and the slices come from the same server as the pods. While the exporter restarts, a source stays as it was.
  expr: |
    max by (cluster, node, source) (podresources_source_up{${selector}}) == 0
    unless on (cluster, node, source) (
      podresources_source_up{${selector}, source=~"checkpoints|podresources|allocatable"}
      and on (cluster, node) podresources_checkpoint_state{${selector}, state="corrupt"}
      or podresources_source_up{${selector}, source=~"podresources|allocatable"}
      and on (cluster, node) podresources_finding{${selector}, kind=~"state_refused|kubelet_not_starting"}
      or podresources_source_up{${selector}, source=~"node|slices"}
      and on (cluster, node) podresources_source_up{${selector}, source="pods"} == 0
    )
    or (
      0 * group by (cluster, node, source) (ALERTS{alertname="PodResourcesSourceDown", alertstate="firing"})
      and on (cluster, node) node:podresources_exporter_restarting:info
      unless on (cluster, node) podresources_source_up{${selector}}
    )
  annotations:
    summary: The exporter cannot read one of its sources.
    description: >-
      The exporter on {{ $labels.node }} cannot read its {{ $labels.source }} source. Run its check command for the remedy.

- alert: PodResourcesDriftBlind
  identity: ""
  expr: |
    group by (cluster, node) (podresources_containers_unchecked{${selector}, reason="not_found"} > 0)
    and on (cluster, node) podresources_feature_available{${selector}, feature="drift"} == 0
  annotations:
    summary: The drift check finds no container on a node.
    description: >-
      The exporter on {{ $labels.node }} finds no container's cgroup, so PodCgroupDrift cannot fire for them. Check that
      the kubelet and the container runtime use the same cgroup driver.
