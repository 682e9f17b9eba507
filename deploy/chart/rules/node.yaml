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
