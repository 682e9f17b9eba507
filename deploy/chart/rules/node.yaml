- alert: KubeletNotStarting
  expr: |
    max by (cluster, node) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="kubelet_not_starting"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A kubelet exits each time that it starts.
    description: >-
      The kubelet on {{ $labels.node }} does not get through its start, so no pod there can start, stop or be resized.
      {{- range printf "group by (subject) (podresources_finding{cluster=%q, node=%q, kind=~'state_refused|checkpoint'})" (or $labels.cluster "") $labels.node | query | sortByLabel "subject" }}
      Its state file {{ .Labels.subject }} is at fault.{{ end }}
      Read the kubelet's log on the node.

- alert: KubeletCheckpointCorrupt
  expr: |
    max by (cluster, node, file) (
      label_replace(
        max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="checkpoint"}[${gap}]),
        "file", "$1", "subject", "(.*)"
      )
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A checkpoint is corrupt, so the kubelet will not survive a restart.
    description: >-
      {{ $labels.file }} on {{ $labels.node }} is corrupt. Drain the node and remove the file before the kubelet restarts.

- alert: KubeletStateRefused
  expr: |
    max by (cluster, node, file) (
      label_replace(
        max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="state_refused"}[${gap}]),
        "file", "$1", "subject", "(.*)"
      )
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: The kubelet will refuse one of its state files, so it will not survive a restart.
    description: >-
      {{ $labels.file }} on {{ $labels.node }} is intact, but the kubelet will not start on it. Drain the node and
      remove the file before the kubelet restarts.

- alert: KubeletConfigRefused
  expr: |
    max by (cluster, node, file) (
      label_replace(
        max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="config_refused"}[${gap}]),
        "file", "$1", "subject", "(.*)"
      )
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: The kubelet's configuration has changed so that it will not survive a restart.
    description: >-
      The kubelet's configuration file on {{ $labels.node }} has changed so that the next kubelet will not start on
      {{ $labels.file }}. Undo the edit, or follow the runbook, before the kubelet restarts.

- alert: KubeletCPUsLeaked
  expr: |
    max by (cluster, node) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="cpus_leaked"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: The CPU manager has lost track of some CPUs.
    description: >-
      No pod can use some of the CPUs of {{ $labels.node }}, and its kubelet will refuse cpu_manager_state at its next
      start. Drain the node and remove that file.

- alert: PodCPUsNotPinned
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod, container) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="not_pinned"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A container that should have exclusive CPUs runs in the shared pool.
    description: >-
      Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} is Guaranteed
      whole CPUs, and has none of its own. Recreate the pod.

- alert: PodCPUsDisturbed
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod, container) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="cpus_disturbed"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: Other tasks run on a container's exclusive CPUs.
    description: >-
      Other tasks use over a quarter of a CPU on the exclusive CPUs of container {{ $labels.container }} in
      {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }}. Keep the node's services on its reserved CPUs.

- alert: PodCgroupDrift
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod, container, setting) (
      label_replace(
        max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="drift"}[${gap}]),
        "setting", "$1", "subject", "(.*)"
      )
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: The kernel enforces something other than what the kubelet set.
    description: >-
      The {{ $labels.setting }} of {{ with $labels.container }}container {{ . }} in {{ end }}{{ $labels.namespace }}/{{ $labels.pod }}
      on {{ $labels.node }} is not what the kubelet set. Find what else writes to cgroups there, then recreate the pod.

# The range keeps a rejected pod in sight after its controller has deleted it.
- alert: PodAdmissionRejected
  expr: |
    count by (cluster, node, namespace, reason) (
      max by (cluster, node, namespace, pod, uid, reason) (
        max_over_time(podresources_pod_rejected_timestamp_seconds{${selector}}[${rejectionWindow}s])
      ) > time() - ${rejectionWindow}
    )
  annotations:
    summary: A kubelet has recently rejected pods that were scheduled to it.
    description: >-
      {{ $labels.node }} recently rejected {{ $value }} of the pods in {{ $labels.namespace }} with {{ $labels.reason }}.
      Compare what they ask for with what each NUMA node has free.
