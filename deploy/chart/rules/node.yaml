name: podresources-node
rules:
- alert: PodDeviceUnavailable
  expr: |
    count by (cluster, node, namespace, pod, resource) (
      group by (cluster, node, namespace, pod, resource, device_id) (podresources_container_device_unavailable{${selector}})
    )
  annotations:
    summary: A pod holds a device that is no longer allocatable.
    description: >-
      {{ $labels.namespace }}/{{ $labels.pod }} holds {{ $value }} of {{ $labels.resource }} that {{ $labels.node }} no
      longer offers. Check the device and its plugin, then recreate the pod.

- alert: PodCgroupDrift
  expr: |
    group by (cluster, node, namespace, pod, container, setting) (
      podresources_container_cgroup_drift{${selector}} or podresources_pod_cgroup_drift{${selector}}
    )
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

- alert: PodCPUsNotPinned
  defaults: {severity: warning, for: 5m}
  expr: group by (cluster, node, namespace, pod, container) (podresources_finding{${selector}, kind="not_pinned"})
  annotations:
    summary: A container that should have exclusive CPUs runs in the shared pool.
    description: >-
      Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} is Guaranteed
      whole CPUs, and has none of its own. Recreate the pod.

- alert: KubeletAssignmentConflict
  expr: max by (cluster, node, resource) (podresources_assignment_conflicts{${selector}}) > 0
  annotations:
    summary: Two pods hold the same device or exclusive CPU.
    description: >-
      On {{ $labels.node }}, more than one pod holds {{ $value }} of {{ $labels.resource }}. Recreate all but one of them.

- alert: KubeletCheckpointCorrupt
  expr: group by (cluster, node, file) (podresources_checkpoint_state{${selector}, state="corrupt"} == 1)
  annotations:
    summary: A checkpoint is corrupt, so the kubelet will not survive a restart.
    description: >-
      {{ $labels.file }} on {{ $labels.node }} is corrupt. Drain the node and remove the file before the kubelet restarts.

- alert: KubeletStateRefused
  defaults: {severity: critical, for: 1m}
  expr: |
    group by (cluster, node, file) (
      label_replace(podresources_finding{${selector}, kind="state_refused"}, "file", "$1", "subject", "(.*)")
    )
  annotations:
    summary: The kubelet will refuse one of its state files, so it will not survive a restart.
    description: >-
      {{ $labels.file }} on {{ $labels.node }} is intact, but the kubelet will not start on it. Drain the node and
      remove the file before the kubelet restarts.

- alert: KubeletCPUsLeaked
  defaults: {severity: warning, for: 5m}
  expr: |
    group by (cluster, node) (podresources_finding{${selector}, kind="cpus_leaked"})
    unless on (cluster, node) podresources_finding{${selector}, kind="state_refused", subject="cpu_manager_state"}
  annotations:
    summary: The CPU manager has lost track of some CPUs.
    description: >-
      No pod can use some of the CPUs of {{ $labels.node }}, and its kubelet will refuse cpu_manager_state at its next
      start. Drain the node and remove that file.
