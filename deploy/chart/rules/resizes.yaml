# The exporter applies resizeStuckAfter. The state and the cause are annotations, since a new label makes a new alert.
- alert: PodResizeStuck
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod, uid) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="resize"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: An in-place resize of a pod is stuck.
    state: >-
      {{ range $i, $_ := printf "group by (state) (podresources_pod_resize_state{uid=%q})" $labels.uid | query | sortByLabel "state" }}
      {{- if $i }}, {{ end }}{{ .Labels.state }}{{ else }}none{{ end }}
    cause: >-
      {{ range $i, $_ := printf "group by (state, cause) (podresources_pod_resize_cause_info{uid=%q, cause!=''})" $labels.uid | query | sortByLabel "state" }}
      {{- if $i }}, {{ end }}{{ .Labels.cause }}{{ else }}none{{ end }}
    description: >-
      The resize of {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} is stuck.
      {{- range printf "group by (state, cause) (podresources_pod_resize_cause_info{uid=%q, cause!=''})" $labels.uid | query | sortByLabel "state" }}
      State {{ .Labels.state }}, cause {{ .Labels.cause }}.{{ end }}
      `kubectl podresources inspect {{ $labels.namespace }}/{{ $labels.pod }}` gives the next step.

- alert: PodOOMKilledAfterResize
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod, container) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="oom_after_resize"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A container was OOM-killed after a resize lowered its memory limit.
    description: >-
      Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} was OOM-killed
      after a resize lowered its memory limit.
      `kubectl podresources inspect {{ $labels.namespace }}/{{ $labels.pod }}` gives the command that puts the old size back.

- alert: PodThrottledAfterResize
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod, container) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="throttled_after_resize"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A container is throttled since a resize lowered its CPU limit.
    description: >-
      Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} is throttled in
      over half of its periods since a resize lowered its CPU limit.
      `kubectl podresources inspect {{ $labels.namespace }}/{{ $labels.pod }}` gives the command that puts the old size back.

- alert: PodStarvedAfterResize
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod, container) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="starved_after_resize"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A container waits for CPU or memory since a resize made it smaller.
    description: >-
      Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} waits for CPU or
      memory over a quarter of its time since a resize made it smaller.
      `kubectl podresources inspect {{ $labels.namespace }}/{{ $labels.pod }}` gives the command that puts the old size back.

- alert: PodRestartingAfterResize
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod, container) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="restarting_after_resize"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A container keeps restarting since a resize lowered its limit.
    description: >-
      Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} has restarted at
      least three times since a resize lowered its limit.
      `kubectl podresources inspect {{ $labels.namespace }}/{{ $labels.pod }}` gives the command that puts the old size back.

- alert: PodEvictedAfterResize
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="evicted_after_resize"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A pod was evicted for memory after a resize lowered its request.
    description: >-
      The kubelet on {{ $labels.node }} evicted {{ $labels.namespace }}/{{ $labels.pod }}, which used more memory than
      the request that a resize had left it. Raise the lower bound of whatever resized it.

- alert: PodReplacementTooSmall
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod, container) (
      max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="replacement_too_small"}[${gap}])
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A resized container uses more memory than its replacement would get.
    description: >-
      Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} uses more memory
      than the limit in its controller's template. Raise that limit before the pod is replaced.

- alert: PodMemoryVariableTooHigh
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod, container, variable) (
      label_replace(
        max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="stale_limit", severity="warning"}[${gap}]),
        "variable", "$1", "subject", "(.*)"
      )
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A container was told of a memory limit that a resize has since lowered.
    description: >-
      {{ $labels.variable }} of container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on
      {{ $labels.node }} still has its old, higher memory limit. Put that limit back, or restart the container.

- alert: PodLimitVariableStale
  expr: |
    max by (cluster, node, namespace, workload_type, workload, pod, container, variable) (
      label_replace(
        max_over_time(podresources_root_finding_timestamp_seconds{${selector}, kind="stale_limit", severity="info"}[${gap}]),
        "variable", "$1", "subject", "(.*)"
      )
    )
    >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{${selector}}[${gap}]))
  annotations:
    summary: A container was told of a limit that a resize has since changed.
    description: >-
      {{ $labels.variable }} of container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on
      {{ $labels.node }} still has the limit that the container started with. A restart brings it up to date.
