- alert: PodDeviceUnavailable
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod, resource) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="device_unavailable"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A pod holds a device that is no longer allocatable.
    description: >-
      {{ $labels.namespace }}/{{ $labels.pod }} holds a device of {{ $labels.resource }} that {{ $labels.node }} no longer
      offers. Check the device and its plugin, then recreate the pod.

- alert: PodDeviceUnhealthy
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="device_unhealthy"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A pod holds a device that its plugin or driver reports as unhealthy.
    description: >-
      {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} holds an unhealthy device. Recreate the pod so that
      it gets another, then read the log of the device's plugin or driver.

- alert: KubeletDeviceLost
  expr: |
    max by (cluster, node) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="device_lost"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A node has lost a device that no pod holds.
    description: >-
      {{ $labels.node }} no longer offers a device that it had.
      {{- range printf "group by (subject) (podresources_finding{cluster=%q, node=%q, kind=~'device_lost'})" (or $labels.cluster "") $labels.node | query | sortByLabel "subject" }}
      Lost: {{ .Labels.subject }}.{{ end }}
      Check the device plugin and the kernel's log.

- alert: NodeDeviceTainted
  expr: |
    max by (cluster, node) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="device_tainted"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A DRA driver has tainted a device.
    description: >-
      A driver on {{ $labels.node }} has tainted a device.
      {{- range printf "group by (subject) (podresources_finding{cluster=%q, node=%q, kind=~'device_tainted'})" (or $labels.cluster "") $labels.node | query | sortByLabel "subject" }}
      Tainted: {{ .Labels.subject }}.{{ end }}
      Read the driver's log.

- alert: NodeDevicePoolUnusable
  expr: |
    max by (cluster, node, pool) (
      label_replace(
        max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="pool_unusable"}[${gap}]),
        "pool", "$1", "subject", "(.*)"
      )
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: The scheduler skips a pool of DRA devices.
    description: >-
      The pool {{ $labels.pool }} on {{ $labels.node }} is incomplete or names a device twice, so no claim gets a device
      from it. Read the driver's log, and restart its pod on that node.

- alert: KubeletDevicesNotAdvertised
  expr: |
    max by (cluster, node, resource) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="devices_not_advertised"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A kubelet has devices that the scheduler does not know of.
    description: >-
      The kubelet on {{ $labels.node }} offers more of {{ $labels.resource }} than its Node says, so no pod is scheduled
      onto the rest. Read the kubelet's log, and restart the device plugin.

- alert: PodReleaseStuck
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="release_stuck"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A deleted pod still holds devices or exclusive CPUs.
    description: >-
      {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} should have been gone five minutes ago, and still holds
      devices or exclusive CPUs. Read its events. Deleting it by force does not free them.

- alert: PodClaimNotPrepared
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="claim_not_prepared"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A pod cannot start because its claims are not prepared.
    description: >-
      {{ $labels.namespace }}/{{ $labels.pod }} has waited over ten minutes on {{ $labels.node }} for its claims to be
      prepared. Read its events, and check the DRA driver's pod on that node.

- alert: KubeletAssignmentConflict
  expr: |
    max by (cluster, node, resource) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="conflict"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: Two pods hold the same device or exclusive CPU.
    description: >-
      On {{ $labels.node }}, more than one pod holds the same {{ $labels.resource }}.
      `kubectl podresources inspect {{ $labels.node }}` names them. Recreate all but one.
