name: podresources-node
rules:
# One series for each stuck pod. Its value is the time of the last scrape that showed the resize open. The rule reads
# its own last result, which is how it remembers that a resize was stuck:
#
# 1. A resize becomes stuck when a scrape shows a state that is older than its threshold.
# 2. It stays stuck, in any state or none, while the open resize began before that last scrape. The pod's next resize
#    cannot have, whereas a start that a restarted exporter works out anew still did. 10s is for clocks that differ.
#    Before Kubernetes 1.33 a restarted exporter can only give its own start, so a start that near counts too.
# 3. With no open resize in sight, it stays stuck only while its node's exporter is silent or cannot see pods, or while
#    its kubelet does not start.
#
# It is one expression so that all three parts see the same scrapes.
- record: pod:podresources_resize_stuck:last_seen_timestamp_seconds
  expr: |
    max by (cluster, node, namespace, pod, uid) (
      timestamp(podresources_pod_resize_start_timestamp_seconds{${selector}})
      and ignoring (state) (
        podresources_pod_resize_state_since_timestamp_seconds{${selector}, state="deferred"}
          <= timestamp(podresources_pod_resize_state_since_timestamp_seconds{${selector}}) - ${deferred}
        or podresources_pod_resize_state_since_timestamp_seconds{${selector}, state="infeasible"}
          <= timestamp(podresources_pod_resize_state_since_timestamp_seconds{${selector}}) - ${infeasible}
        or podresources_pod_resize_state_since_timestamp_seconds{${selector}, state="error"}
          <= timestamp(podresources_pod_resize_state_since_timestamp_seconds{${selector}}) - ${error}
        or podresources_pod_resize_state_since_timestamp_seconds{${selector}, state="in_progress"}
          <= timestamp(podresources_pod_resize_state_since_timestamp_seconds{${selector}}) - ${inProgress}
        or podresources_pod_resize_state_since_timestamp_seconds{${selector}, state="proposed"}
          <= timestamp(podresources_pod_resize_state_since_timestamp_seconds{${selector}}) - ${proposed}
        or podresources_pod_resize_start_timestamp_seconds{${selector}}
          < on (cluster, node, namespace, pod, uid) group_left ()
          max by (cluster, node, namespace, pod, uid) (pod:podresources_resize_stuck:last_seen_timestamp_seconds) - 10
        or abs(
          podresources_pod_resize_start_timestamp_seconds{${selector}}
          - on (cluster, job, instance) group_left ()
          max by (cluster, job, instance) (process_start_time_seconds{${selector}})
        ) < 30
          and on (cluster, node, namespace, pod, uid) pod:podresources_resize_stuck:last_seen_timestamp_seconds
      )
    )
    or (
      max by (cluster, node, namespace, pod, uid) (pod:podresources_resize_stuck:last_seen_timestamp_seconds)
        > time() - ${resizeGapTolerance}
      unless on (cluster, node, namespace, pod, uid) podresources_pod_resize_start_timestamp_seconds{${selector}}
      unless on (cluster, node) (
        podresources_source_up{${selector}}
        unless ignoring (source) podresources_source_up{${selector}, source="pods"} == 0
      )
    )
    or (
      max by (cluster, node, namespace, pod, uid) (pod:podresources_resize_stuck:last_seen_timestamp_seconds)
      and on (cluster, node) podresources_finding{${selector}, kind="kubelet_not_starting"}
      unless on (cluster, node, namespace, pod, uid) podresources_pod_resize_start_timestamp_seconds{${selector}}
    )

# Labels are an alert's identity, so the state and the cause, which change, are looked up for the annotations.
- alert: PodResizeStuck
  aboutPod: true
  expr: max by (cluster, node, namespace, pod, uid) (pod:podresources_resize_stuck:last_seen_timestamp_seconds)
  annotations:
    summary: An in-place resize of a pod is stuck.
    state: |-
      {{- $pod := printf "{cluster=%q, namespace=%q, pod=%q, uid=%q}" $labels.cluster $labels.namespace $labels.pod $labels.uid }}
      {{- range $i, $_ := printf "group by (state) (podresources_pod_resize_state%s)" $pod | query | sortByLabel "state" }}
        {{- if $i }}, {{ end }}{{ .Labels.state }}
      {{- else }}none{{ end }}
    cause: |-
      {{- $pod := printf "{cluster=%q, namespace=%q, pod=%q, uid=%q, cause!=''}" $labels.cluster $labels.namespace $labels.pod $labels.uid }}
      {{- range $i, $_ := printf "group by (state, cause) (podresources_pod_resize_cause_info%s)" $pod | query | sortByLabel "state" }}
        {{- if $i }}, {{ end }}{{ .Labels.cause }}
      {{- else }}none{{ end }}
    description: |-
      The resize of {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} is stuck.
      {{- $pod := printf "{cluster=%q, namespace=%q, pod=%q, uid=%q}" $labels.cluster $labels.namespace $labels.pod $labels.uid }}
      {{- $states := printf "group by (state, cause) (podresources_pod_resize_cause_info%s or ignoring (cause) podresources_pod_resize_state%s)" $pod $pod }}
      {{- range query $states | sortByLabel "state" }}
        {{- $state := .Labels.state }}{{ $cause := .Labels.cause }} State {{ $state }}{{ with $cause }}, cause {{ . }}{{ end }}:
        {{- if eq $state "deferred" }} ask for less, or evict pods to make room.
        {{- else if eq $cause "node_capacity" }} ask for less, or recreate the pod on a larger node.
        {{- else if eq $state "infeasible" }} the kubelet will not retry, so revert the resize or recreate the pod.
        {{- else if eq $cause "memory_in_use" }} put the memory limit in force back, or free memory in the pod. A limit just above its use risks an OOM kill.
        {{- else if eq $state "error" }} read the pod's PodResizeInProgress condition.
        {{- else if eq $state "proposed" }} the kubelet has not answered, so check that it is running.
        {{- else }} read the logs of the kubelet and the container runtime.
        {{- end }}
      {{- else }} It shows no state now: it is settling, or the exporter is not reporting.
      {{- end }}
      {{- $by := "max by (container, resource, unit)" }}
      {{- $requests := printf "%s (podresources_container_desired_requests%s != podresources_container_allocated_requests%[2]s or podresources_pod_desired_requests%[2]s != podresources_pod_allocated_requests%[2]s)" $by $pod | query }}
      {{- range $requests | sortByLabel "resource" | sortByLabel "container" }} {{ with .Labels.container }}Container {{ . }}{{ else }}The pod{{ end }} asks for
        {{- if eq .Labels.unit "core" }} {{ .Value }} CPUs.{{ else }} {{ humanize1024 .Value }} of memory.{{ end }}
      {{- else }}
        {{- $limits := printf "%s (podresources_container_desired_limits%s != podresources_container_actual_limits%[2]s or podresources_pod_desired_limits%[2]s != podresources_pod_actual_limits%[2]s)" $by $pod | query }}
        {{- range $limits | sortByLabel "resource" | sortByLabel "container" }} {{ with .Labels.container }}Container {{ . }}{{ else }}The pod{{ end }} asks for a limit of
          {{- if eq .Labels.unit "core" }} {{ .Value }} CPUs.{{ else }} {{ humanize1024 .Value }} of memory.{{ end }}
        {{- end }}
      {{- end }}
      {{- range printf "max by (unit) (podresources_pod_resize_headroom%s)" $pod | query | sortByLabel "unit" }} The whole pod would fit with
        {{- if eq .Labels.unit "core" }} {{ .Value }} CPUs.
        {{- else }} {{ printf "floor(vector(%f) / 2^20)" .Value | query | first | value | printf "%.0f" }}Mi of memory.{{ end }}
      {{- end }}
      {{- range printf "group by (manager) (podresources_pod_resize_requester_info%s)" $pod | query }} It was asked for by {{ .Labels.manager }}.{{ end }}
