# One row for each alert that follows a kind of podresources_finding. templates/_rules.tpl makes the rule from these keys:
#
#   kind          the finding's kind
#   about         node, pod or container: what one alert stands for, and so which labels it has
#   defaults      its severity, its wait, and `enabled: false` for a note. Not for an alert that values.yaml lists
#   subjectLabel  optional: one alert for each subject, under this label
#   match         optional: more label matchers for the finding
#   silencedBy    optional: matchers for a finding of the same node that is the same fault, and has an alert of its own
#   silencedOn    optional: the labels that must agree with that finding's too
#   alsoWhile     optional: a series that counts as the finding
name: podresources-node
rules:
- alert: KubeletNotStarting
  kind: kubelet_not_starting
  about: node
  defaults: {severity: critical, for: 1m}
  annotations:
    summary: A kubelet exits each time that it starts.
    description: >-
      The kubelet on {{ $labels.node }} does not get through its start, so no pod there can start, stop or be resized.
      {{- $refused := printf "group by (subject) (podresources_finding{cluster=%q, node=%q, kind=~'state_refused|checkpoint'})" $labels.cluster $labels.node }}
      {{- range query $refused | sortByLabel "subject" }} Its state file {{ .Labels.subject }} is at fault.{{ end }}
      Read the kubelet's log on the node.

- alert: KubeletStateRefused
  kind: state_refused
  about: node
  subjectLabel: file
  silencedBy: kind="kubelet_not_starting"
  annotations:
    summary: The kubelet will refuse one of its state files, so it will not survive a restart.
    description: >-
      {{ $labels.file }} on {{ $labels.node }} is intact, but the kubelet will not start on it. Drain the node and
      remove the file before the kubelet restarts.

- alert: KubeletConfigRefused
  kind: config_refused
  about: node
  subjectLabel: file
  defaults: {severity: warning, for: 1m}
  annotations:
    summary: The kubelet's configuration has changed so that it will not survive a restart.
    description: >-
      The kubelet's configuration file on {{ $labels.node }} has changed so that the next kubelet will not start on
      {{ $labels.file }}. Undo the edit, or follow the runbook, before the kubelet restarts.

- alert: KubeletCPUsLeaked
  kind: cpus_leaked
  about: node
  silencedBy: kind="state_refused", subject="cpu_manager_state"
  annotations:
    summary: The CPU manager has lost track of some CPUs.
    description: >-
      No pod can use some of the CPUs of {{ $labels.node }}, and its kubelet will refuse cpu_manager_state at its next
      start. Drain the node and remove that file.

- alert: PodCPUsNotPinned
  kind: not_pinned
  about: container
  annotations:
    summary: A container that should have exclusive CPUs runs in the shared pool.
    description: >-
      Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} is Guaranteed
      whole CPUs, and has none of its own. Recreate the pod.

- alert: PodCPUsDisturbed
  kind: cpus_disturbed
  about: container
  defaults: {enabled: false, severity: info, for: 15m}
  annotations:
    summary: Other tasks run on a container's exclusive CPUs.
    description: >-
      Other tasks use over a quarter of a CPU on the exclusive CPUs of container {{ $labels.container }} in
      {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }}. Keep the node's services on its reserved CPUs.

- alert: PodDeviceUnhealthy
  kind: device_unhealthy
  about: pod
  annotations:
    summary: A pod holds a device that its plugin or driver reports as unhealthy.
    description: >-
      {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} holds an unhealthy device. Recreate the pod so that
      it gets another, then read the log of the device's plugin or driver.

- alert: KubeletDeviceLost
  kind: device_lost
  about: node
  alsoWhile: node_subject:podresources_device_lost:remembered
  annotations:
    summary: A node has lost a device that no pod holds.
    description: >-
      {{ $labels.node }} no longer offers a device that it had
      {{- $lost := printf "group by (subject) (podresources_finding{cluster=%q, node=%q, kind='device_lost'} or node_subject:podresources_device_lost:remembered{cluster=%[1]q, node=%[2]q})" $labels.cluster $labels.node }}
      {{- range $i, $_ := query $lost | sortByLabel "subject" }}{{ if $i }},{{ else }}:{{ end }} {{ .Labels.subject }}{{ end }}.
      Check the device plugin and the kernel's log.

- alert: NodeDeviceTainted
  kind: device_tainted
  about: node
  silencedBy: kind="device_unhealthy"
  silencedOn: subject
  defaults: {severity: warning, for: 5m}
  annotations:
    summary: A DRA driver has tainted a device.
    description: >-
      A driver on {{ $labels.node }} has tainted
      {{- $tainted := printf "group by (subject) (podresources_finding{cluster=%q, node=%q, kind='device_tainted'})" $labels.cluster $labels.node }}
      {{- range $i, $_ := query $tainted | sortByLabel "subject" }}{{ if $i }},{{ end }} {{ .Labels.subject }}{{ else }} a device{{ end }}.
      Read the driver's log.

- alert: KubeletDevicesNotAdvertised
  kind: devices_not_advertised
  about: node
  subjectLabel: resource
  silencedBy: kind="kubelet_not_starting"
  defaults: {severity: warning, for: 5m}
  annotations:
    summary: A kubelet has devices that the scheduler does not know of.
    description: >-
      The kubelet on {{ $labels.node }} offers more of {{ $labels.resource }} than its Node says, so no pod is scheduled
      onto the rest. Read the kubelet's log, and restart the device plugin.

- alert: PodReleaseStuck
  kind: release_stuck
  about: pod
  silencedBy: kind="kubelet_not_starting"
  defaults: {severity: warning, for: 1m}
  annotations:
    summary: A deleted pod still holds devices or exclusive CPUs.
    description: >-
      {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} should have been gone five minutes ago, and still holds
      devices or exclusive CPUs. Read its events. Deleting it by force does not free them.

- alert: PodClaimNotPrepared
  kind: claim_not_prepared
  about: pod
  silencedBy: kind="kubelet_not_starting"
  defaults: {severity: warning, for: 1m}
  annotations:
    summary: A pod cannot start because its claims are not prepared.
    description: >-
      {{ $labels.namespace }}/{{ $labels.pod }} has waited over ten minutes on {{ $labels.node }} for its claims to be
      prepared. Read its events, and check the DRA driver's pod on that node.

- alert: PodOOMKilledAfterResize
  kind: oom_after_resize
  about: container
  defaults: {severity: warning}
  annotations:
    summary: A container was OOM-killed after a resize lowered its memory limit.
    description: >-
      Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} was OOM-killed
      within an hour of a resize that lowered its memory limit. Put the old limit back.

- alert: PodThrottledAfterResize
  kind: throttled_after_resize
  about: container
  defaults: {severity: warning, for: 1m}
  annotations:
    summary: A container is throttled since a resize lowered its CPU limit.
    description: >-
      Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} is throttled in
      over half of its periods since a resize lowered its CPU limit. Put the old limit back.

- alert: PodMemoryVariableTooHigh
  kind: stale_limit
  match: severity="warning"
  about: container
  subjectLabel: variable
  defaults: {severity: warning, for: 5m}
  annotations:
    summary: A container was told of a memory limit that a resize has since lowered.
    description: >-
      {{ $labels.variable }} of container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on
      {{ $labels.node }} still has its old, higher memory limit. Put that limit back, or restart the container.

- alert: PodLimitVariableStale
  kind: stale_limit
  match: severity="info"
  about: container
  subjectLabel: variable
  defaults: {enabled: false, severity: info, for: 15m}
  annotations:
    summary: A container was told of a limit that a resize has since changed.
    description: >-
      {{ $labels.variable }} of container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on
      {{ $labels.node }} still has the limit that the container started with. A restart brings it up to date.
