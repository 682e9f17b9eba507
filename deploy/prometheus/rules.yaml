# Generated from deploy/chart by `make generate`.
# The exporter decides and remembers, and an alert only compares. A finding and the poll that saw it have the same time
# as their value. So an alert holds while its finding was in the node's newest scrape, for up to its range without one.
groups:
- name: podresources-billing
  rules:
  # Each inner `max without (instance)` counts a node once while its old and new exporter overlap.
  - record: namespace_resource:podresources_container_device_share:sum
    expr: |
      sum by (cluster, namespace, resource) (max without (instance) (podresources_container_device_share{job="podresources-exporter"}))
  - record: namespace_workload_resource:podresources_container_device_share:sum
    expr: |
      sum by (cluster, namespace, workload_type, workload, resource) (
        max without (instance) (podresources_container_device_share{job="podresources-exporter"})
        * on (cluster, node, uid) group_left (workload_type, workload)
        topk by (cluster, node, uid) (1, podresources_pod_workload_info{job="podresources-exporter"})
        or ignoring (workload_type, workload) max without (instance) (podresources_container_device_share{job="podresources-exporter"})
      )
  # The IDs that no share accounts for: of a resource with no share at all, of one device with none, and of claims.
  - record: pod_resource:podresources_devices_unbilled:sum
    expr: |
      sum by (cluster, node, namespace, pod, uid, resource) (
        max by (cluster, node, namespace, pod, uid, container, resource) (podresources_container_devices{job="podresources-exporter"})
        unless on (cluster, node, namespace, pod, container, resource) podresources_container_device_share{job="podresources-exporter"}
        or count by (cluster, node, namespace, pod, uid, container, resource) (
          max without (instance) (podresources_container_device_info{job="podresources-exporter"})
          unless on (cluster, node, namespace, pod, container, resource, parent_id) podresources_container_device_share{job="podresources-exporter"}
        )
        or sum by (cluster, node, namespace, pod, uid, container, resource) (
          label_replace(max without (instance) (podresources_container_dra_device_info{job="podresources-exporter"}), "resource", "$1", "driver", "(.*)")
          or -group without (instance) (podresources_container_device_share{job="podresources-exporter"})
        ) > 0
      )
  - record: namespace_workload_resource:podresources_devices_unbilled:sum
    expr: |
      sum by (cluster, namespace, workload_type, workload, resource) (
        pod_resource:podresources_devices_unbilled:sum
        * on (cluster, node, uid) group_left (workload_type, workload)
        topk by (cluster, node, uid) (1, podresources_pod_workload_info{job="podresources-exporter"})
        or ignoring (workload_type, workload) pod_resource:podresources_devices_unbilled:sum
      )
  # These three need kube-state-metrics with the pods' team label, and dcgm-exporter. Without those they record nothing.
  - record: team_resource:podresources_container_device_share:sum
    expr: |
      sum by (cluster, label_team, resource) (
        max without (instance) (podresources_container_device_share{job="podresources-exporter"})
        * on (cluster, namespace, pod, uid) group_left (label_team)
        topk by (cluster, namespace, pod, uid) (1, group by (cluster, namespace, pod, uid, label_team) (kube_pod_labels))
      )
  - record: team_resource:podresources_devices_unbilled:sum
    expr: |
      sum by (cluster, label_team, resource) (
        pod_resource:podresources_devices_unbilled:sum
        * on (cluster, namespace, pod, uid) group_left (label_team)
        topk by (cluster, namespace, pod, uid) (1, group by (cluster, namespace, pod, uid, label_team) (kube_pod_labels))
      )
  - record: namespace_resource:podresources_container_device_share_idle:sum
    expr: |
      sum by (cluster, namespace, resource) (
        max without (instance) (podresources_container_device_share{job="podresources-exporter"})
        and on (parent_id) max by (parent_id) (label_replace(max_over_time(DCGM_FI_DEV_GPU_UTIL[15m]), "parent_id", "$1", "UUID", "(.+)")) < 5
      )
- name: podresources-devices
  rules:
  - alert: PodDeviceUnavailable
    expr: |
      max by (cluster, node, namespace, workload_type, workload, pod, resource) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="device_unavailable"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A pod holds a device that is no longer allocatable.
      description: >-
        {{ $labels.namespace }}/{{ $labels.pod }} holds a device of {{ $labels.resource }} that {{ $labels.node }} no longer
        offers. Check the device and its plugin, then recreate the pod.
    for: 5m
    labels:
      severity: warning
  - alert: PodDeviceUnhealthy
    expr: |
      max by (cluster, node, namespace, workload_type, workload, pod) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="device_unhealthy"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A pod holds a device that its plugin or driver reports as unhealthy.
      description: >-
        {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} holds an unhealthy device. Recreate the pod so that
        it gets another, then read the log of the device's plugin or driver.
    for: 1m
    labels:
      severity: warning
  - alert: KubeletDeviceLost
    expr: |
      max by (cluster, node) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="device_lost"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A node has lost a device that no pod holds.
      description: >-
        {{ $labels.node }} no longer offers a device that it had.
        {{- range printf "group by (subject) (podresources_finding{cluster=%q, node=%q, kind=~'device_lost'})" (or $labels.cluster "") $labels.node | query | sortByLabel "subject" }}
        Lost: {{ .Labels.subject }}.{{ end }}
        Check the device plugin and the kernel's log.
    for: 5m
    labels:
      severity: warning
  - alert: NodeDeviceTainted
    expr: |
      max by (cluster, node) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="device_tainted"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A DRA driver has tainted a device.
      description: >-
        A driver on {{ $labels.node }} has tainted a device.
        {{- range printf "group by (subject) (podresources_finding{cluster=%q, node=%q, kind=~'device_tainted'})" (or $labels.cluster "") $labels.node | query | sortByLabel "subject" }}
        Tainted: {{ .Labels.subject }}.{{ end }}
        Read the driver's log.
    for: 5m
    labels:
      severity: warning
  - alert: NodeDevicePoolUnusable
    expr: |
      max by (cluster, node, pool) (
        label_replace(
          max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="pool_unusable"}[15m]),
          "pool", "$1", "subject", "(.*)"
        )
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: The scheduler skips a pool of DRA devices.
      description: >-
        The pool {{ $labels.pool }} on {{ $labels.node }} is incomplete or names a device twice, so no claim gets a device
        from it. Read the driver's log, and restart its pod on that node.
    for: 5m
    labels:
      severity: warning
  - alert: KubeletDevicesNotAdvertised
    expr: |
      max by (cluster, node, resource) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="devices_not_advertised"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A kubelet has devices that the scheduler does not know of.
      description: >-
        The kubelet on {{ $labels.node }} offers more of {{ $labels.resource }} than its Node says, so no pod is scheduled
        onto the rest. Read the kubelet's log, and restart the device plugin.
    for: 5m
    labels:
      severity: warning
  - alert: PodReleaseStuck
    expr: |
      max by (cluster, node, namespace, workload_type, workload, pod) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="release_stuck"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A deleted pod still holds devices or exclusive CPUs.
      description: >-
        {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} should have been gone five minutes ago, and still holds
        devices or exclusive CPUs. Read its events. Deleting it by force does not free them.
    for: 1m
    labels:
      severity: warning
  - alert: PodClaimNotPrepared
    expr: |
      max by (cluster, node, namespace, workload_type, workload, pod) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="claim_not_prepared"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A pod cannot start because its claims are not prepared.
      description: >-
        {{ $labels.namespace }}/{{ $labels.pod }} has waited over ten minutes on {{ $labels.node }} for its claims to be
        prepared. Read its events, and check the DRA driver's pod on that node.
    for: 1m
    labels:
      severity: warning
  - alert: KubeletAssignmentConflict
    expr: |
      max by (cluster, node, resource) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="conflict"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: Two pods hold the same device or exclusive CPU.
      description: >-
        On {{ $labels.node }}, more than one pod holds the same {{ $labels.resource }}.
        `kubectl podresources inspect {{ $labels.node }}` names them. Recreate all but one.
    for: 5m
    labels:
      severity: warning
- name: podresources-exporter
  rules:
  # A node that shuts down loses its kubelet just before its exporter. So without scrapes, this holds only for an outage
  # that was seen to last a minute.
  - alert: PodResourcesSourceDown
    expr: |
      max by (cluster, node, source) (
        label_replace(
          max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="source_down"}[15m]),
          "source", "$1", "subject", "(.*)"
        )
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
      and on (cluster, node) (
        podresources_poll_timestamp_seconds{job="podresources-exporter"}
        or max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="source_down"}[15m])
        - min_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="source_down"}[15m]) >= 60
      )
    annotations:
      summary: The exporter cannot read one of its sources.
      description: >-
        The exporter on {{ $labels.node }} cannot read its {{ $labels.source }} source.
        `kubectl podresources inspect {{ $labels.node }}` gives the remedy.
    for: 5m
    labels:
      severity: warning
  - alert: PodResourcesDriftBlind
    expr: |
      group by (cluster, node) (last_over_time(podresources_containers_unchecked{job="podresources-exporter", reason="not_found"}[15m]) > 0)
      and on (cluster, node) last_over_time(podresources_feature_available{job="podresources-exporter", feature="drift"}[15m]) == 0
      unless on (cluster, node) podresources_feature_available{job="podresources-exporter", feature="drift"} == 1
    annotations:
      summary: The drift check finds no container on a node.
      description: >-
        The exporter on {{ $labels.node }} finds no container's cgroup, so PodCgroupDrift cannot fire for them. Check that
        the kubelet and the container runtime use the same cgroup driver.
    for: 15m
    labels:
      severity: info
  # A scrape job may also find the relay's container, or an old pod during a rollout. One live target is enough.
  - alert: PodResourcesExporterDown
    expr: |
      max by (cluster, node, job, instance) (up{job="podresources-exporter"}) == 0
      unless on (cluster, node, job) up{job="podresources-exporter", node!=""} == 1
    annotations:
      summary: Prometheus cannot scrape an exporter.
      description: >-
        The exporter at {{ $labels.instance }}{{ with $labels.node }} on {{ . }}{{ end }} does not answer scrapes. Read its
        pod's events and log.
    for: 5m
    labels:
      severity: warning
  # kube-state-metrics tells a node that lost its exporter from one that left the cluster. A target may lack the node label.
  - alert: PodResourcesExporterMissing
    expr: |
      group by (cluster, node) (last_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[6h]))
      and on (cluster, node) kube_node_info
      unless on (cluster, node) (up{job="podresources-exporter"} or podresources_poll_timestamp_seconds{job="podresources-exporter"})
    annotations:
      summary: A node that had an exporter has none.
      description: >-
        {{ $labels.node }} is still in the cluster, but Prometheus has no exporter there to scrape, so the node's other alerts
        end whether or not their faults do. Read the DaemonSet's events.
    for: 10m
    labels:
      severity: warning
  - alert: PodResourcesExporterAbsent
    expr: |
      absent(up{job="podresources-exporter"})
    annotations:
      summary: Prometheus knows of no exporter.
      description: >-
        No target matches the rules' selector, so no other alert can start. Check the monitor and the job label.
    for: 5m
    labels:
      severity: warning
- name: podresources-fleet
  rules:
  # Each inner `max without (instance)` counts a node once while its old and new exporter overlap.
  - record: cluster_resource:podresources_numa_allocatable:sum
    expr: |
      sum by (cluster, resource, unit) (max without (instance) (podresources_numa_allocatable{job="podresources-exporter"}))
  - record: cluster_resource:podresources_numa_assigned:sum
    expr: |
      sum by (cluster, resource, unit) (max without (instance) (podresources_numa_assigned{job="podresources-exporter"}))
  - record: cluster_resource:podresources_numa_free:sum
    expr: |
      sum by (cluster, resource, unit) (max without (instance) (podresources_numa_free{job="podresources-exporter"}))
  - record: cluster_resource:podresources_numa_free:max
    expr: |
      max by (cluster, resource, unit) (podresources_numa_free{job="podresources-exporter"})
  - record: namespace_resource:podresources_container_devices:sum
    expr: |
      sum by (cluster, namespace, resource) (max without (instance) (podresources_container_devices{job="podresources-exporter"}))
  - record: namespace:podresources_pod_exclusive_cpus:sum
    expr: |
      sum by (cluster, namespace) (max without (instance) (podresources_pod_exclusive_cpus{job="podresources-exporter"}))
  - record: namespace_resource:podresources_pod_pinned_memory_bytes:sum
    expr: |
      sum by (cluster, namespace, resource) (max without (instance) (podresources_pod_pinned_memory_bytes{job="podresources-exporter"}))
  - record: cluster_state:podresources_pod_resize_state:sum
    expr: |
      sum by (cluster, state) (max without (instance) (podresources_pod_resize_state{job="podresources-exporter"}))
  - record: cluster_outcome:podresources_resizes:rate5m
    expr: |
      sum by (cluster, outcome) (rate(podresources_resizes_total{job="podresources-exporter"}[5m]))
  - record: namespace_workload:podresources_pod_resizes:sum
    expr: |
      sum by (cluster, namespace, workload_type, workload) (
        max without (instance) (podresources_pod_resizes_total{job="podresources-exporter"})
        * on (cluster, node, uid) group_left (workload_type, workload)
        topk by (cluster, node, uid) (1, podresources_pod_workload_info{job="podresources-exporter"})
        or ignoring (workload_type, workload) max without (instance) (podresources_pod_resizes_total{job="podresources-exporter"})
      )
  - record: namespace_workload:podresources_workload_resizes:sum
    expr: |
      sum by (cluster, namespace, workload_type, workload) (max without (instance) (podresources_workload_resizes_total{job="podresources-exporter"}))
  - record: namespace_workload:podresources_workload_resizes_in_place:sum
    expr: |
      sum by (cluster, namespace, workload_type, workload) (max without (instance) (podresources_workload_resizes_in_place_total{job="podresources-exporter"}))
  - record: namespace_workload:podresources_workload_resizes_harmful:sum
    expr: |
      sum by (cluster, namespace, workload_type, workload) (max without (instance) (podresources_workload_resizes_harmful_total{job="podresources-exporter"}))
  - record: namespace_workload:podresources_resize_disruptions:sum
    expr: |
      sum by (cluster, namespace, workload_type, workload, kind) (max without (instance) (podresources_resize_disruptions_total{job="podresources-exporter"}))
  - record: cluster_outcome_le:podresources_resize_duration_seconds_bucket:rate5m
    expr: |
      sum by (cluster, outcome, le) (rate(podresources_resize_duration_seconds_bucket{job="podresources-exporter"}[5m]))
  - record: cluster:podresources_container_numa_aligned:avg
    expr: |
      avg by (cluster) (podresources_container_numa_aligned{job="podresources-exporter"})
  - record: cluster:podresources_source_up:count
    expr: |
      count by (cluster) (group by (cluster, node) (podresources_source_up{job="podresources-exporter", source="podresources"}))
- name: podresources-node
  rules:
  - alert: KubeletNotStarting
    expr: |
      max by (cluster, node) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="kubelet_not_starting"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A kubelet exits each time that it starts.
      description: >-
        The kubelet on {{ $labels.node }} does not get through its start, so no pod there can start, stop or be resized.
        {{- range printf "group by (subject) (podresources_finding{cluster=%q, node=%q, kind=~'state_refused|checkpoint'})" (or $labels.cluster "") $labels.node | query | sortByLabel "subject" }}
        Its state file {{ .Labels.subject }} is at fault.{{ end }}
        Read the kubelet's log on the node.
    for: 1m
    labels:
      severity: critical
  - alert: KubeletCheckpointCorrupt
    expr: |
      max by (cluster, node, file) (
        label_replace(
          max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="checkpoint"}[15m]),
          "file", "$1", "subject", "(.*)"
        )
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A checkpoint is corrupt, so the kubelet will not survive a restart.
      description: >-
        {{ $labels.file }} on {{ $labels.node }} is corrupt. Drain the node and remove the file before the kubelet restarts.
    for: 1m
    labels:
      severity: critical
  - alert: KubeletStateRefused
    expr: |
      max by (cluster, node, file) (
        label_replace(
          max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="state_refused"}[15m]),
          "file", "$1", "subject", "(.*)"
        )
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: The kubelet will refuse one of its state files, so it will not survive a restart.
      description: >-
        {{ $labels.file }} on {{ $labels.node }} is intact, but the kubelet will not start on it. Drain the node and
        remove the file before the kubelet restarts.
    for: 1m
    labels:
      severity: critical
  - alert: KubeletConfigRefused
    expr: |
      max by (cluster, node, file) (
        label_replace(
          max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="config_refused"}[15m]),
          "file", "$1", "subject", "(.*)"
        )
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: The kubelet's configuration has changed so that it will not survive a restart.
      description: >-
        The kubelet's configuration file on {{ $labels.node }} has changed so that the next kubelet will not start on
        {{ $labels.file }}. Undo the edit, or follow the runbook, before the kubelet restarts.
    for: 1m
    labels:
      severity: warning
  - alert: KubeletCPUsLeaked
    expr: |
      max by (cluster, node) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="cpus_leaked"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: The CPU manager has lost track of some CPUs.
      description: >-
        No pod can use some of the CPUs of {{ $labels.node }}, and its kubelet will refuse cpu_manager_state at its next
        start. Drain the node and remove that file.
    for: 5m
    labels:
      severity: warning
  - alert: PodCPUsNotPinned
    expr: |
      max by (cluster, node, namespace, workload_type, workload, pod, container) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="not_pinned"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A container that should have exclusive CPUs runs in the shared pool.
      description: >-
        Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} is Guaranteed
        whole CPUs, and has none of its own. Recreate the pod.
    for: 5m
    labels:
      severity: warning
  - alert: PodCgroupDrift
    expr: |
      max by (cluster, node, namespace, workload_type, workload, pod, container, setting) (
        label_replace(
          max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="drift"}[15m]),
          "setting", "$1", "subject", "(.*)"
        )
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: The kernel enforces something other than what the kubelet set.
      description: >-
        The {{ $labels.setting }} of {{ with $labels.container }}container {{ . }} in {{ end }}{{ $labels.namespace }}/{{ $labels.pod }}
        on {{ $labels.node }} is not what the kubelet set. Find what else writes to cgroups there, then recreate the pod.
    for: 5m
    labels:
      severity: warning
  # The range keeps a rejected pod in sight after its controller has deleted it.
  - alert: PodAdmissionRejected
    expr: |
      count by (cluster, node, namespace, reason) (
        max by (cluster, node, namespace, pod, uid, reason) (
          max_over_time(podresources_pod_rejected_timestamp_seconds{job="podresources-exporter"}[900s])
        ) > time() - 900
      )
    annotations:
      summary: A kubelet has recently rejected pods that were scheduled to it.
      description: >-
        {{ $labels.node }} recently rejected {{ $value }} of the pods in {{ $labels.namespace }} with {{ $labels.reason }}.
        Compare what they ask for with what each NUMA node has free.
    labels:
      severity: warning
- name: podresources-resizes
  rules:
  # The exporter applies resizeStuckAfter. The state and the cause are annotations, since a new label makes a new alert.
  - alert: PodResizeStuck
    expr: |
      max by (cluster, node, namespace, workload_type, workload, pod, uid) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="resize"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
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
    labels:
      severity: warning
  - alert: PodOOMKilledAfterResize
    expr: |
      max by (cluster, node, namespace, workload_type, workload, pod, container) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="oom_after_resize"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A container was OOM-killed after a resize lowered its memory limit.
      description: >-
        Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} was OOM-killed
        after a resize lowered its memory limit.
        `kubectl podresources inspect {{ $labels.namespace }}/{{ $labels.pod }}` gives the command that puts the old size back.
    labels:
      severity: warning
  - alert: PodThrottledAfterResize
    expr: |
      max by (cluster, node, namespace, workload_type, workload, pod, container) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="throttled_after_resize"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A container is throttled since a resize lowered its CPU limit.
      description: >-
        Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} is throttled in
        over half of its periods since a resize lowered its CPU limit.
        `kubectl podresources inspect {{ $labels.namespace }}/{{ $labels.pod }}` gives the command that puts the old size back.
    for: 1m
    labels:
      severity: warning
  - alert: PodStarvedAfterResize
    expr: |
      max by (cluster, node, namespace, workload_type, workload, pod, container) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="starved_after_resize"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A container waits for CPU or memory since a resize made it smaller.
      description: >-
        Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} waits for CPU or
        memory over a quarter of its time since a resize made it smaller.
        `kubectl podresources inspect {{ $labels.namespace }}/{{ $labels.pod }}` gives the command that puts the old size back.
    for: 1m
    labels:
      severity: warning
  - alert: PodRestartingAfterResize
    expr: |
      max by (cluster, node, namespace, workload_type, workload, pod, container) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="restarting_after_resize"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A container keeps restarting since a resize lowered its limit.
      description: >-
        Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} has restarted at
        least three times since a resize lowered its limit.
        `kubectl podresources inspect {{ $labels.namespace }}/{{ $labels.pod }}` gives the command that puts the old size back.
    labels:
      severity: warning
  - alert: PodEvictedAfterResize
    expr: |
      max by (cluster, node, namespace, workload_type, workload, pod) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="evicted_after_resize"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A pod was evicted for memory after a resize lowered its request.
      description: >-
        The kubelet on {{ $labels.node }} evicted {{ $labels.namespace }}/{{ $labels.pod }}, which used more memory than
        the request that a resize had left it. Raise the lower bound of whatever resized it.
    labels:
      severity: warning
  - alert: PodReplacementTooSmall
    expr: |
      max by (cluster, node, namespace, workload_type, workload, pod, container) (
        max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="replacement_too_small"}[15m])
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A resized container uses more memory than its replacement would get.
      description: >-
        Container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} uses more memory
        than the limit in its controller's template. Raise that limit before the pod is replaced.
    for: 5m
    labels:
      severity: warning
  - alert: PodMemoryVariableTooHigh
    expr: |
      max by (cluster, node, namespace, workload_type, workload, pod, container, variable) (
        label_replace(
          max_over_time(podresources_root_finding_timestamp_seconds{job="podresources-exporter", kind="stale_limit", severity="warning"}[15m]),
          "variable", "$1", "subject", "(.*)"
        )
      )
      >= on (cluster, node) group_left () max by (cluster, node) (max_over_time(podresources_poll_timestamp_seconds{job="podresources-exporter"}[15m]))
    annotations:
      summary: A container was told of a memory limit that a resize has since lowered.
      description: >-
        {{ $labels.variable }} of container {{ $labels.container }} in {{ $labels.namespace }}/{{ $labels.pod }} on
        {{ $labels.node }} still has its old, higher memory limit. Put that limit back, or restart the container.
    for: 5m
    labels:
      severity: warning
