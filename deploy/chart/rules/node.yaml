name: podresources-node
rules:
- alert: PodDeviceUnavailable
  aboutPod: true
  identity: namespace, pod, resource
  readsHoldings: true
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
      {{ $labels.namespace }}/{{ $labels.pod }} holds {{ or $value "some" }} of {{ $labels.resource }} that {{ $labels.node }}
      no longer offers. Check the device and its plugin, then recreate the pod.

- alert: PodCgroupDrift
  aboutPod: true
  identity: namespace, pod, container, setting
  readsHoldings: true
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

- alert: KubeletAssignmentConflict
  expr: max by (cluster, node, resource) (podresources_assignment_conflicts{${selector}}) > 0
  identity: resource
  readsHoldings: true
  lastValue: max by (cluster, node, resource) (last_over_time(podresources_assignment_conflicts{${selector}}[${resizeGapTolerance}s]))
  annotations:
    summary: Two pods hold the same device or exclusive CPU.
    description: >-
      On {{ $labels.node }}, more than one pod holds {{ or $value "some" }} of {{ $labels.resource }}. Recreate all but one
      of them.

- alert: KubeletCheckpointCorrupt
  identity: file
  expr: |
    group by (cluster, node, file) (podresources_checkpoint_state{${selector}, state="corrupt"} == 1)
    unless on (cluster, node) podresources_finding{${selector}, kind="kubelet_not_starting"}
  annotations:
    summary: A checkpoint is corrupt, so the kubelet will not survive a restart.
    description: >-
      {{ $labels.file }} on {{ $labels.node }} is corrupt. Drain the node and remove the file before the kubelet restarts.
