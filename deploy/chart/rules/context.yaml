# These come first in the group, so that its alerts see what they give for the same moment.
name: podresources-node
rules:
# A node whose exporter was there lately, and has not run for three minutes now. That is as long as a new one can take
# to confirm a finding and be scraped.
- record: node:podresources_exporter_restarting:info
  expr: |
    group by (cluster, node) (
      last_over_time(podresources_source_up{${selector}, source=~"podresources|pods"}[${resizeGapTolerance}s])
    )
    unless on (cluster, node) (
      podresources_source_up{${selector}, source=~"podresources|pods"}
      and podresources_source_up{${selector}, source=~"podresources|pods"} offset 1m
      and podresources_source_up{${selector}, source=~"podresources|pods"} offset 2m
      and podresources_source_up{${selector}, source=~"podresources|pods"} offset 3m
      unless on (cluster, job, instance) (
        min_over_time(up{${selector}}[3m]) == 0 or changes(process_start_time_seconds{${selector}}[3m]) > 0
      )
    )

# A node whose kubelet does not tell what pods hold. A series that goes missing there is unknown, and not mended.
- record: node:podresources_kubelet_down:info
  expr: |
    group by (cluster, node) (
      podresources_finding{${selector}, kind="kubelet_not_starting"}
      or podresources_source_up{${selector}, source="podresources"} == 0
    )

# The workloads of the few pods that an alert can be about, so that every pod's series is read once and not by each alert.
- record: pod:podresources_pod_workload:info
  expr: |
    group by (cluster, node, namespace, pod, workload_type, workload) (
      podresources_pod_workload_info{${selector}}
      and on (cluster, node, namespace, pod) (
        podresources_finding{${selector}} or podresources_pod_resize_start_timestamp_seconds{${selector}}
        or podresources_container_device_unavailable{${selector}}
        or podresources_container_cgroup_drift{${selector}} or podresources_pod_cgroup_drift{${selector}}
      )
    )
