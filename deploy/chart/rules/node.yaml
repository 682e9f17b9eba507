name: podresources-node
rules:
- alert: PodDeviceUnavailable
  aboutPod: true
  identity: namespace, pod, resource
  # One fault pages once: an unhealthy device has an alert of its own.
  expr: |
    count by (cluster, node, namespace, pod, resource) (
      group by (cluster, node, namespace, pod, resource, device_id) (podresources_container_device_unavailable{${selector}})
      unless on (cluster, node, namespace, pod, device_id)
      label_replace(podresources_finding{${selector}, kind="device_unhealthy"}, "device_id", "$1", "subject", "(.*)")
    )
  lastValue: |
    count by (cluster, node, namespace, pod, resource) (
      group by (cluster, node, namespace, pod, resource, device_id) (
        last_over_time(podresources_container_device_unavailable{${selector}}[${resizeGapTolerance}s])
      )
    )
  annotations:
    summary: A pod holds a device that is no longer allocatable.
    description: >-
      {{ $labels.namespace }}/{{ $labels.pod }} holds {{ $value }} of {{ $labels.resource }} that {{ $labels.node }} no
      longer offers. Check the device and its plugin, then recreate the pod.

- alert: PodDeviceUnhealthy
  defaults: {severity: warning, for: 1m}
  aboutPod: true
  identity: namespace, pod
  expr: group by (cluster, node, namespace, pod) (podresources_finding{${selector}, kind="device_unhealthy"})
  annotations:
    summary: A pod holds a device that its plugin or driver reports as unhealthy.
    description: >-
      {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} holds an unhealthy device. Recreate the pod so that
      it gets another, then read the log of the device's plugin or driver.

- alert: KubeletDeviceLost
  defaults: {severity: warning, for: 5m}
  identity: ""
  expr: group by (cluster, node) (podresources_finding{${selector}, kind="device_lost"})
  annotations:
    summary: A node has lost a device that no pod holds.
    description: >-
      {{ $labels.node }} no longer offers a device that it had
      {{- $lost := printf "group by (subject) (podresources_finding{cluster=%q, node=%q, kind='device_lost'})" $labels.cluster $labels.node }}
      {{- range $i, $_ := query $lost | sortByLabel "subject" }}{{ if $i }},{{ else }}:{{ end }} {{ .Labels.subject }}{{ end }}.
      Check the device plugin and the kernel's log.

- alert: PodCgroupDrift
  aboutPod: true
  identity: namespace, pod, container, setting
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
  aboutPod: true
  identity: namespace, pod, container
  expr: group by (cluster, node, namespace, pod, container) (podresources_finding{${selector}, kind="not_pinned"})
  annotations:
    summary: A container that should have exclusive CPUs runs in the shared pool.
    description: >-
      Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} is Guaranteed
      whole CPUs, and has none of its own. Recreate the pod.

- alert: KubeletAssignmentConflict
  expr: max by (cluster, node, resource) (podresources_assignment_conflicts{${selector}}) > 0
  identity: resource
  lastValue: max by (cluster, node, resource) (last_over_time(podresources_assignment_conflicts{${selector}}[${resizeGapTolerance}s]))
  annotations:
    summary: Two pods hold the same device or exclusive CPU.
    description: >-
      On {{ $labels.node }}, more than one pod holds {{ $value }} of {{ $labels.resource }}. Recreate all but one of them.

- alert: KubeletCheckpointCorrupt
  identity: file
  expr: group by (cluster, node, file) (podresources_checkpoint_state{${selector}, state="corrupt"} == 1)
  annotations:
    summary: A checkpoint is corrupt, so the kubelet will not survive a restart.
    description: >-
      {{ $labels.file }} on {{ $labels.node }} is corrupt. Drain the node and remove the file before the kubelet restarts.

- alert: KubeletStateRefused
  defaults: {severity: critical, for: 1m}
  identity: file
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
  identity: ""
  defaults: {severity: warning, for: 5m}
  expr: |
    group by (cluster, node) (podresources_finding{${selector}, kind="cpus_leaked"})
    unless on (cluster, node) podresources_finding{${selector}, kind="state_refused", subject="cpu_manager_state"}
  annotations:
    summary: The CPU manager has lost track of some CPUs.
    description: >-
      No pod can use some of the CPUs of {{ $labels.node }}, and its kubelet will refuse cpu_manager_state at its next
      start. Drain the node and remove that file.
