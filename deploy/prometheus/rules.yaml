# Generated from deploy/chart by `make generate`.
groups:
- name: podresources-exporter
  rules:
  - alert: PodResourcesExporterDown
    annotations:
      description: The exporter at {{ $labels.instance }}{{ with $labels.node }} on
        {{ . }}{{ end }} does not answer scrapes. Read its pod's events and log.
      runbook_url: docs/alerts.md#podresourcesexporterdown
      summary: Prometheus cannot scrape an exporter.
    expr: |-
      max by (cluster, node, job, instance) (up{job="podresources-exporter"}) == 0
      unless on (cluster, node, job) up{job="podresources-exporter", node!=""} == 1
    for: 5m
    labels:
      severity: warning
  - alert: PodResourcesExporterAbsent
    annotations:
      description: No target matches the rules' selector, so no other alert can fire.
        Check the monitor and the job label.
      runbook_url: docs/alerts.md#podresourcesexporterabsent
      summary: Prometheus knows of no exporter.
    expr: absent(up{job="podresources-exporter"})
    for: 5m
    labels:
      severity: warning
- name: podresources-fleet
  rules:
  - expr: |
      sum by (cluster, resource, unit) (max without (instance) (podresources_numa_allocatable{job="podresources-exporter"}))
    record: cluster_resource:podresources_numa_allocatable:sum
  - expr: |
      sum by (cluster, resource, unit) (max without (instance) (podresources_numa_assigned{job="podresources-exporter"}))
    record: cluster_resource:podresources_numa_assigned:sum
  - expr: |
      sum by (cluster, resource, unit) (max without (instance) (podresources_numa_free{job="podresources-exporter"}))
    record: cluster_resource:podresources_numa_free:sum
  - expr: |
      max by (cluster, resource, unit) (podresources_numa_free{job="podresources-exporter"})
    record: cluster_resource:podresources_numa_free:max
  - expr: |
      sum by (cluster, namespace, resource) (max without (instance) (podresources_container_devices{job="podresources-exporter"}))
    record: namespace_resource:podresources_container_devices:sum
  - expr: |
      sum by (cluster, namespace) (max without (instance) (podresources_pod_exclusive_cpus{job="podresources-exporter"}))
    record: namespace:podresources_pod_exclusive_cpus:sum
  - expr: |
      sum by (cluster, namespace, resource) (max without (instance) (podresources_pod_pinned_memory_bytes{job="podresources-exporter"}))
    record: namespace_resource:podresources_pod_pinned_memory_bytes:sum
  - expr: |
      sum by (cluster, state) (max without (instance) (podresources_pod_resize_state{job="podresources-exporter"}))
    record: cluster_state:podresources_pod_resize_state:sum
  - expr: |
      sum by (cluster, outcome) (rate(podresources_resizes_total{job="podresources-exporter"}[5m]))
    record: cluster_outcome:podresources_resizes:rate5m
  - expr: |
      sum by (cluster, namespace, workload_type, workload) (
        max without (instance) (podresources_pod_resizes_total{job="podresources-exporter"})
        * on (cluster, node, uid) group_left (workload_type, workload)
        topk by (cluster, node, uid) (1, podresources_pod_workload_info{job="podresources-exporter"})
        or ignoring (workload_type, workload) max without (instance) (podresources_pod_resizes_total{job="podresources-exporter"})
      )
    record: namespace_workload:podresources_pod_resizes:sum
  - expr: |
      sum by (cluster, outcome, le) (rate(podresources_resize_duration_seconds_bucket{job="podresources-exporter"}[5m]))
    record: cluster_outcome_le:podresources_resize_duration_seconds_bucket:rate5m
  - expr: |
      avg by (cluster) (podresources_container_numa_aligned{job="podresources-exporter"})
    record: cluster:podresources_container_numa_aligned:avg
  - expr: |
      sum by (cluster, namespace, resource) (max without (instance) (podresources_container_device_share{job="podresources-exporter"}))
    record: namespace_resource:podresources_container_device_share:sum
  - expr: |
      sum by (cluster, namespace, workload_type, workload, resource) (
        max without (instance) (podresources_container_device_share{job="podresources-exporter"})
        * on (cluster, node, uid) group_left (workload_type, workload)
        topk by (cluster, node, uid) (1, podresources_pod_workload_info{job="podresources-exporter"})
        or ignoring (workload_type, workload) max without (instance) (podresources_container_device_share{job="podresources-exporter"})
      )
    record: namespace_workload_resource:podresources_container_device_share:sum
  - expr: |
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
    record: pod_resource:podresources_devices_unbilled:sum
  - expr: |
      sum by (cluster, namespace, workload_type, workload, resource) (
        pod_resource:podresources_devices_unbilled:sum
        * on (cluster, node, uid) group_left (workload_type, workload)
        topk by (cluster, node, uid) (1, podresources_pod_workload_info{job="podresources-exporter"})
        or ignoring (workload_type, workload) pod_resource:podresources_devices_unbilled:sum
      )
    record: namespace_workload_resource:podresources_devices_unbilled:sum
  - expr: |
      count by (cluster) (group by (cluster, node) (podresources_source_up{job="podresources-exporter", source="podresources"}))
    record: cluster:podresources_source_up:count
  - expr: |
      sum by (cluster, label_team, resource) (
        max without (instance) (podresources_container_device_share{job="podresources-exporter"})
        * on (cluster, namespace, pod, uid) group_left (label_team)
        topk by (cluster, namespace, pod, uid) (1, group by (cluster, namespace, pod, uid, label_team) (kube_pod_labels))
      )
    record: team_resource:podresources_container_device_share:sum
  - expr: |
      sum by (cluster, label_team, resource) (
        pod_resource:podresources_devices_unbilled:sum
        * on (cluster, namespace, pod, uid) group_left (label_team)
        topk by (cluster, namespace, pod, uid) (1, group by (cluster, namespace, pod, uid, label_team) (kube_pod_labels))
      )
    record: team_resource:podresources_devices_unbilled:sum
  - expr: |
      sum by (cluster, namespace, resource) (
        max without (instance) (podresources_container_device_share{job="podresources-exporter"})
        and on (parent_id) max by (parent_id) (label_replace(max_over_time(DCGM_FI_DEV_GPU_UTIL[15m]), "parent_id", "$1", "UUID", "(.+)")) < 5
      )
    record: namespace_resource:podresources_container_device_share_idle:sum
- name: podresources-node
  rules:
  - expr: |
      group by (cluster, node) (
        last_over_time(podresources_source_up{job="podresources-exporter", source=~"podresources|pods"}[900s])
      )
      unless on (cluster, node) (
        podresources_source_up{job="podresources-exporter", source=~"podresources|pods"}
        and podresources_source_up{job="podresources-exporter", source=~"podresources|pods"} offset 1m
        and podresources_source_up{job="podresources-exporter", source=~"podresources|pods"} offset 2m
        and podresources_source_up{job="podresources-exporter", source=~"podresources|pods"} offset 3m
        unless on (cluster, job, instance) (
          min_over_time(up{job="podresources-exporter"}[3m]) == 0 or changes(process_start_time_seconds{job="podresources-exporter"}[3m]) > 0
        )
      )
    record: node:podresources_exporter_restarting:info
  - expr: |
      group by (cluster, node) (
        podresources_finding{job="podresources-exporter", kind="kubelet_not_starting"}
        or podresources_source_up{job="podresources-exporter", source="podresources"} == 0
      )
    record: node:podresources_kubelet_down:info
  - expr: |
      group by (cluster, node, namespace, pod, workload_type, workload) (
        podresources_pod_workload_info{job="podresources-exporter"}
        and on (cluster, node, namespace, pod) (
          podresources_finding{job="podresources-exporter"} or podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter"}
          or podresources_container_device_unavailable{job="podresources-exporter"}
          or podresources_container_cgroup_drift{job="podresources-exporter"} or podresources_pod_cgroup_drift{job="podresources-exporter"}
        )
      )
    record: pod:podresources_pod_workload:info
  - expr: |
      sum by (cluster, node, resource) (max without (instance) (podresources_numa_allocatable{job="podresources-exporter", unit="integer"}))
      and on (cluster, node) (podresources_finding{job="podresources-exporter", kind="device_lost"} or node_subject:podresources_device_lost:remembered)
    record: node_resource:podresources_devices_offered:sum
  - expr: |
      max by (cluster, node, subject) (
        node_subject:podresources_device_lost:remembered{node!~""}
        or node_subject:podresources_device_lost:reported{node!~""}
        and on (cluster, node) node:podresources_exporter_restarting:info
      )
      and on (cluster, node) (podresources_source_up{job="podresources-exporter", source="podresources"} or node:podresources_exporter_restarting:info)
      unless on (cluster, node, subject) (
        podresources_finding{job="podresources-exporter", kind="device_lost"}
        or label_replace(podresources_device_info{job="podresources-exporter"}, "subject", "$1", "device_id", "(.*)")
        or node_subject:podresources_device_lost:remembered
          <= on (cluster, node, subject) group_left ()
          max by (cluster, node, subject) (label_replace(node_resource:podresources_devices_offered:sum, "subject", "$1", "resource", "(.*)"))
        or node_subject:podresources_device_lost:remembered{subject!~".+/.+"}
          == on (cluster, node) group_left () sum by (cluster, node) (node_resource:podresources_devices_offered:sum)
      )
    record: node_subject:podresources_device_lost:remembered
  - expr: |
      sum by (cluster, node, subject) (
        group by (cluster, node, subject) (podresources_finding{job="podresources-exporter", kind="device_lost", subject=~".+/.+"})
        or label_replace(node_resource:podresources_devices_offered:sum, "subject", "$1", "resource", "(.*)")
        and on (cluster, node, subject) podresources_finding{job="podresources-exporter", kind="device_lost"}
      )
      or group by (cluster, node, subject) (podresources_finding{job="podresources-exporter", kind="device_lost"})
      * on (cluster, node) group_left () sum by (cluster, node) (
        group by (cluster, node, subject) (podresources_finding{job="podresources-exporter", kind="device_lost"})
        or node_resource:podresources_devices_offered:sum
      )
    record: node_subject:podresources_device_lost:reported
  - alert: KubeletNotStarting
    annotations:
      description: The kubelet on {{ $labels.node }} does not get through its start,
        so no pod there can start, stop or be resized. {{- $refused := printf "group
        by (subject) (podresources_finding{cluster=%q, node=%q, kind=~'state_refused|checkpoint'})"
        $labels.cluster $labels.node }} {{- range query $refused | sortByLabel "subject"
        }} Its state file {{ .Labels.subject }} is at fault.{{ end }} Read the kubelet's
        log on the node.
      runbook_url: docs/alerts.md#kubeletnotstarting
      summary: A kubelet exits each time that it starts.
    expr: |-
      group by (cluster, node) (
        podresources_finding{job="podresources-exporter", kind="kubelet_not_starting"}
      )
      or (
        group by (cluster, node) (ALERTS{alertname="KubeletNotStarting", alertstate="firing"})
        and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
      )
    for: 1m
    labels:
      severity: critical
  - alert: KubeletStateRefused
    annotations:
      description: '{{ $labels.file }} on {{ $labels.node }} is intact, but the kubelet
        will not start on it. Drain the node and remove the file before the kubelet
        restarts.'
      runbook_url: docs/alerts.md#kubeletstaterefused
      summary: The kubelet will refuse one of its state files, so it will not survive
        a restart.
    expr: |-
      group by (cluster, node, file) (
        label_replace(
          podresources_finding{job="podresources-exporter", kind="state_refused"}
          unless on (cluster, node) podresources_finding{job="podresources-exporter", kind="kubelet_not_starting"},
          "file", "$1", "subject", "(.*)"
        )
      )
      or (
        group by (cluster, node, file) (ALERTS{alertname="KubeletStateRefused", alertstate="firing"})
        and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
      )
    for: 1m
    labels:
      severity: critical
  - alert: KubeletConfigRefused
    annotations:
      description: The kubelet's configuration file on {{ $labels.node }} has changed
        so that the next kubelet will not start on {{ $labels.file }}. Undo the edit,
        or follow the runbook, before the kubelet restarts.
      runbook_url: docs/alerts.md#kubeletconfigrefused
      summary: The kubelet's configuration has changed so that it will not survive
        a restart.
    expr: |-
      group by (cluster, node, file) (
        label_replace(
          podresources_finding{job="podresources-exporter", kind="config_refused"},
          "file", "$1", "subject", "(.*)"
        )
      )
      or (
        group by (cluster, node, file) (ALERTS{alertname="KubeletConfigRefused", alertstate="firing"})
        and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
      )
    for: 1m
    labels:
      severity: warning
  - alert: KubeletCPUsLeaked
    annotations:
      description: No pod can use some of the CPUs of {{ $labels.node }}, and its
        kubelet will refuse cpu_manager_state at its next start. Drain the node and
        remove that file.
      runbook_url: docs/alerts.md#kubeletcpusleaked
      summary: The CPU manager has lost track of some CPUs.
    expr: |-
      group by (cluster, node) (
        podresources_finding{job="podresources-exporter", kind="cpus_leaked"}
        unless on (cluster, node) podresources_finding{job="podresources-exporter", kind="state_refused", subject="cpu_manager_state"}
      )
      or (
        group by (cluster, node) (ALERTS{alertname="KubeletCPUsLeaked", alertstate="firing"})
        and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
      )
    for: 5m
    labels:
      severity: warning
  - alert: PodCPUsNotPinned
    annotations:
      description: Container {{ $labels.container }} in {{ $labels.namespace }}/{{
        $labels.pod }} on {{ $labels.node }} is Guaranteed whole CPUs, and has none
        of its own. Recreate the pod.
      runbook_url: docs/alerts.md#podcpusnotpinned
      summary: A container that should have exclusive CPUs runs in the shared pool.
    expr: |-
      (
        group by (cluster, node, namespace, pod, container) (
          podresources_finding{job="podresources-exporter", kind="not_pinned"}
        )
        or (
          group by (cluster, node, namespace, pod, container) (ALERTS{alertname="PodCPUsNotPinned", alertstate="firing"})
          and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
        )
      )
      * on (cluster, node, namespace, pod) group_left (workload_type, workload) topk by (cluster, node, namespace, pod) (1,
        group by (cluster, node, namespace, pod, workload_type, workload) (ALERTS{alertname="PodCPUsNotPinned"})
        or on (cluster, node, namespace, pod) pod:podresources_pod_workload:info
        or on (cluster, node, namespace, pod) group by (cluster, node, namespace, pod) (
          group by (cluster, node, namespace, pod, container) (
            podresources_finding{job="podresources-exporter", kind="not_pinned"}
          )
          or (
            group by (cluster, node, namespace, pod, container) (ALERTS{alertname="PodCPUsNotPinned", alertstate="firing"})
            and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
          )
        )
      )
    for: 5m
    labels:
      severity: warning
  - alert: PodDeviceUnhealthy
    annotations:
      description: '{{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }}
        holds an unhealthy device. Recreate the pod so that it gets another, then
        read the log of the device''s plugin or driver.'
      runbook_url: docs/alerts.md#poddeviceunhealthy
      summary: A pod holds a device that its plugin or driver reports as unhealthy.
    expr: |-
      (
        group by (cluster, node, namespace, pod) (
          podresources_finding{job="podresources-exporter", kind="device_unhealthy"}
        )
        or (
          group by (cluster, node, namespace, pod) (ALERTS{alertname="PodDeviceUnhealthy", alertstate="firing"})
          and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
        )
      )
      * on (cluster, node, namespace, pod) group_left (workload_type, workload) topk by (cluster, node, namespace, pod) (1,
        group by (cluster, node, namespace, pod, workload_type, workload) (ALERTS{alertname="PodDeviceUnhealthy"})
        or on (cluster, node, namespace, pod) pod:podresources_pod_workload:info
        or on (cluster, node, namespace, pod) group by (cluster, node, namespace, pod) (
          group by (cluster, node, namespace, pod) (
            podresources_finding{job="podresources-exporter", kind="device_unhealthy"}
          )
          or (
            group by (cluster, node, namespace, pod) (ALERTS{alertname="PodDeviceUnhealthy", alertstate="firing"})
            and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
          )
        )
      )
    for: 1m
    labels:
      severity: warning
  - alert: KubeletDeviceLost
    annotations:
      description: '{{ $labels.node }} no longer offers a device that it had {{- $lost
        := printf "group by (subject) (podresources_finding{cluster=%q, node=%q, kind=''device_lost''}
        or node_subject:podresources_device_lost:remembered{cluster=%[1]q, node=%[2]q})"
        $labels.cluster $labels.node }} {{- range $i, $_ := query $lost | sortByLabel
        "subject" }}{{ if $i }},{{ else }}:{{ end }} {{ .Labels.subject }}{{ end }}.
        Check the device plugin and the kernel''s log.'
      runbook_url: docs/alerts.md#kubeletdevicelost
      summary: A node has lost a device that no pod holds.
    expr: |-
      group by (cluster, node) (
        (podresources_finding{job="podresources-exporter", kind="device_lost"} or node_subject:podresources_device_lost:remembered)
      )
      or (
        group by (cluster, node) (ALERTS{alertname="KubeletDeviceLost", alertstate="firing"})
        and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
      )
    for: 5m
    labels:
      severity: warning
  - alert: NodeDeviceTainted
    annotations:
      description: A driver on {{ $labels.node }} has tainted {{- $tainted := printf
        "group by (subject) (podresources_finding{cluster=%q, node=%q, kind='device_tainted'})"
        $labels.cluster $labels.node }} {{- range $i, $_ := query $tainted | sortByLabel
        "subject" }}{{ if $i }},{{ end }} {{ .Labels.subject }}{{ else }} a device{{
        end }}. Read the driver's log.
      runbook_url: docs/alerts.md#nodedevicetainted
      summary: A DRA driver has tainted a device.
    expr: |-
      group by (cluster, node) (
        podresources_finding{job="podresources-exporter", kind="device_tainted"}
        unless on (cluster, node, subject) podresources_finding{job="podresources-exporter", kind="device_unhealthy"}
      )
      or (
        group by (cluster, node) (ALERTS{alertname="NodeDeviceTainted", alertstate="firing"})
        and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
      )
    for: 5m
    labels:
      severity: warning
  - alert: KubeletDevicesNotAdvertised
    annotations:
      description: The kubelet on {{ $labels.node }} offers more of {{ $labels.resource
        }} than its Node says, so no pod is scheduled onto the rest. Read the kubelet's
        log, and restart the device plugin.
      runbook_url: docs/alerts.md#kubeletdevicesnotadvertised
      summary: A kubelet has devices that the scheduler does not know of.
    expr: |-
      group by (cluster, node, resource) (
        label_replace(
          podresources_finding{job="podresources-exporter", kind="devices_not_advertised"}
          unless on (cluster, node) podresources_finding{job="podresources-exporter", kind="kubelet_not_starting"},
          "resource", "$1", "subject", "(.*)"
        )
      )
      or (
        group by (cluster, node, resource) (ALERTS{alertname="KubeletDevicesNotAdvertised", alertstate="firing"})
        and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
      )
    for: 5m
    labels:
      severity: warning
  - alert: PodReleaseStuck
    annotations:
      description: '{{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }}
        should have been gone five minutes ago, and still holds devices or exclusive
        CPUs. Read its events. Deleting it by force does not free them.'
      runbook_url: docs/alerts.md#podreleasestuck
      summary: A deleted pod still holds devices or exclusive CPUs.
    expr: |-
      (
        group by (cluster, node, namespace, pod) (
          podresources_finding{job="podresources-exporter", kind="release_stuck"}
          unless on (cluster, node) podresources_finding{job="podresources-exporter", kind="kubelet_not_starting"}
        )
        or (
          group by (cluster, node, namespace, pod) (ALERTS{alertname="PodReleaseStuck", alertstate="firing"})
          and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
        )
      )
      * on (cluster, node, namespace, pod) group_left (workload_type, workload) topk by (cluster, node, namespace, pod) (1,
        group by (cluster, node, namespace, pod, workload_type, workload) (ALERTS{alertname="PodReleaseStuck"})
        or on (cluster, node, namespace, pod) pod:podresources_pod_workload:info
        or on (cluster, node, namespace, pod) group by (cluster, node, namespace, pod) (
          group by (cluster, node, namespace, pod) (
            podresources_finding{job="podresources-exporter", kind="release_stuck"}
            unless on (cluster, node) podresources_finding{job="podresources-exporter", kind="kubelet_not_starting"}
          )
          or (
            group by (cluster, node, namespace, pod) (ALERTS{alertname="PodReleaseStuck", alertstate="firing"})
            and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
          )
        )
      )
    for: 1m
    labels:
      severity: warning
  - alert: PodClaimNotPrepared
    annotations:
      description: '{{ $labels.namespace }}/{{ $labels.pod }} has waited over ten
        minutes on {{ $labels.node }} for its claims to be prepared. Read its events,
        and check the DRA driver''s pod on that node.'
      runbook_url: docs/alerts.md#podclaimnotprepared
      summary: A pod cannot start because its claims are not prepared.
    expr: |-
      (
        group by (cluster, node, namespace, pod) (
          podresources_finding{job="podresources-exporter", kind="claim_not_prepared"}
          unless on (cluster, node) podresources_finding{job="podresources-exporter", kind="kubelet_not_starting"}
        )
        or (
          group by (cluster, node, namespace, pod) (ALERTS{alertname="PodClaimNotPrepared", alertstate="firing"})
          and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
        )
      )
      * on (cluster, node, namespace, pod) group_left (workload_type, workload) topk by (cluster, node, namespace, pod) (1,
        group by (cluster, node, namespace, pod, workload_type, workload) (ALERTS{alertname="PodClaimNotPrepared"})
        or on (cluster, node, namespace, pod) pod:podresources_pod_workload:info
        or on (cluster, node, namespace, pod) group by (cluster, node, namespace, pod) (
          group by (cluster, node, namespace, pod) (
            podresources_finding{job="podresources-exporter", kind="claim_not_prepared"}
            unless on (cluster, node) podresources_finding{job="podresources-exporter", kind="kubelet_not_starting"}
          )
          or (
            group by (cluster, node, namespace, pod) (ALERTS{alertname="PodClaimNotPrepared", alertstate="firing"})
            and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
          )
        )
      )
    for: 1m
    labels:
      severity: warning
  - alert: PodOOMKilledAfterResize
    annotations:
      description: Container {{ $labels.container }} in {{ $labels.namespace }}/{{
        $labels.pod }} on {{ $labels.node }} was OOM-killed within an hour of a resize
        that lowered its memory limit. Put the old limit back.
      runbook_url: docs/alerts.md#podoomkilledafterresize
      summary: A container was OOM-killed after a resize lowered its memory limit.
    expr: |-
      (
        group by (cluster, node, namespace, pod, container) (
          podresources_finding{job="podresources-exporter", kind="oom_after_resize"}
        )
        or (
          group by (cluster, node, namespace, pod, container) (ALERTS{alertname="PodOOMKilledAfterResize", alertstate="firing"})
          and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
        )
      )
      * on (cluster, node, namespace, pod) group_left (workload_type, workload) topk by (cluster, node, namespace, pod) (1,
        group by (cluster, node, namespace, pod, workload_type, workload) (ALERTS{alertname="PodOOMKilledAfterResize"})
        or on (cluster, node, namespace, pod) pod:podresources_pod_workload:info
        or on (cluster, node, namespace, pod) group by (cluster, node, namespace, pod) (
          group by (cluster, node, namespace, pod, container) (
            podresources_finding{job="podresources-exporter", kind="oom_after_resize"}
          )
          or (
            group by (cluster, node, namespace, pod, container) (ALERTS{alertname="PodOOMKilledAfterResize", alertstate="firing"})
            and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
          )
        )
      )
    labels:
      severity: warning
  - alert: PodThrottledAfterResize
    annotations:
      description: Container {{ $labels.container }} in {{ $labels.namespace }}/{{
        $labels.pod }} on {{ $labels.node }} is throttled in over half of its periods
        since a resize lowered its CPU limit. Put the old limit back.
      runbook_url: docs/alerts.md#podthrottledafterresize
      summary: A container is throttled since a resize lowered its CPU limit.
    expr: |-
      (
        group by (cluster, node, namespace, pod, container) (
          podresources_finding{job="podresources-exporter", kind="throttled_after_resize"}
        )
        or (
          group by (cluster, node, namespace, pod, container) (ALERTS{alertname="PodThrottledAfterResize", alertstate="firing"})
          and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
        )
      )
      * on (cluster, node, namespace, pod) group_left (workload_type, workload) topk by (cluster, node, namespace, pod) (1,
        group by (cluster, node, namespace, pod, workload_type, workload) (ALERTS{alertname="PodThrottledAfterResize"})
        or on (cluster, node, namespace, pod) pod:podresources_pod_workload:info
        or on (cluster, node, namespace, pod) group by (cluster, node, namespace, pod) (
          group by (cluster, node, namespace, pod, container) (
            podresources_finding{job="podresources-exporter", kind="throttled_after_resize"}
          )
          or (
            group by (cluster, node, namespace, pod, container) (ALERTS{alertname="PodThrottledAfterResize", alertstate="firing"})
            and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
          )
        )
      )
    for: 1m
    labels:
      severity: warning
  - alert: PodMemoryVariableTooHigh
    annotations:
      description: '{{ $labels.variable }} of container {{ $labels.container }} in
        {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} still has
        its old, higher memory limit. Put that limit back, or restart the container.'
      runbook_url: docs/alerts.md#podmemoryvariabletoohigh
      summary: A container was told of a memory limit that a resize has since lowered.
    expr: |-
      (
        group by (cluster, node, namespace, pod, container, variable) (
          label_replace(
            podresources_finding{job="podresources-exporter", kind="stale_limit", severity="warning"},
            "variable", "$1", "subject", "(.*)"
          )
        )
        or (
          group by (cluster, node, namespace, pod, container, variable) (ALERTS{alertname="PodMemoryVariableTooHigh", alertstate="firing"})
          and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
        )
      )
      * on (cluster, node, namespace, pod) group_left (workload_type, workload) topk by (cluster, node, namespace, pod) (1,
        group by (cluster, node, namespace, pod, workload_type, workload) (ALERTS{alertname="PodMemoryVariableTooHigh"})
        or on (cluster, node, namespace, pod) pod:podresources_pod_workload:info
        or on (cluster, node, namespace, pod) group by (cluster, node, namespace, pod) (
          group by (cluster, node, namespace, pod, container, variable) (
            label_replace(
              podresources_finding{job="podresources-exporter", kind="stale_limit", severity="warning"},
              "variable", "$1", "subject", "(.*)"
            )
          )
          or (
            group by (cluster, node, namespace, pod, container, variable) (ALERTS{alertname="PodMemoryVariableTooHigh", alertstate="firing"})
            and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
          )
        )
      )
    for: 5m
    labels:
      severity: warning
  - alert: PodDeviceUnavailable
    annotations:
      description: '{{ $labels.namespace }}/{{ $labels.pod }} holds {{ or $value "some"
        }} of {{ $labels.resource }} that {{ $labels.node }} no longer offers. Check
        the device and its plugin, then recreate the pod.'
      runbook_url: docs/alerts.md#poddeviceunavailable
      summary: A pod holds a device that is no longer allocatable.
    expr: |-
      (
        count by (cluster, node, namespace, pod, resource) (
          group by (cluster, node, namespace, pod, resource, device_id) (podresources_container_device_unavailable{job="podresources-exporter"})
          unless on (cluster, node, namespace, pod, device_id)
          label_replace(podresources_finding{job="podresources-exporter", kind="device_unhealthy"}, "device_id", "$1", "subject", "(.*)")
        )
        or (
          (
            count by (cluster, node, namespace, pod, resource) (
              group by (cluster, node, namespace, pod, resource, device_id) (
                last_over_time(podresources_container_device_unavailable{job="podresources-exporter"}[900s])
              )
            )
            and group by (cluster, node, namespace, pod, resource) (ALERTS{alertname="PodDeviceUnavailable", alertstate="firing"})
            or 0 * group by (cluster, node, namespace, pod, resource) (ALERTS{alertname="PodDeviceUnavailable", alertstate="firing"})
          )
          and on (cluster, node) (node:podresources_exporter_restarting:info or last_over_time(node:podresources_kubelet_down:info[2m]))
        )
      )
      * on (cluster, node, namespace, pod) group_left (workload_type, workload) topk by (cluster, node, namespace, pod) (1,
        group by (cluster, node, namespace, pod, workload_type, workload) (ALERTS{alertname="PodDeviceUnavailable"})
        or on (cluster, node, namespace, pod) pod:podresources_pod_workload:info
        or on (cluster, node, namespace, pod) group by (cluster, node, namespace, pod) (
          count by (cluster, node, namespace, pod, resource) (
            group by (cluster, node, namespace, pod, resource, device_id) (podresources_container_device_unavailable{job="podresources-exporter"})
            unless on (cluster, node, namespace, pod, device_id)
            label_replace(podresources_finding{job="podresources-exporter", kind="device_unhealthy"}, "device_id", "$1", "subject", "(.*)")
          )
          or (
            (
              count by (cluster, node, namespace, pod, resource) (
                group by (cluster, node, namespace, pod, resource, device_id) (
                  last_over_time(podresources_container_device_unavailable{job="podresources-exporter"}[900s])
                )
              )
              and group by (cluster, node, namespace, pod, resource) (ALERTS{alertname="PodDeviceUnavailable", alertstate="firing"})
              or 0 * group by (cluster, node, namespace, pod, resource) (ALERTS{alertname="PodDeviceUnavailable", alertstate="firing"})
            )
            and on (cluster, node) (node:podresources_exporter_restarting:info or last_over_time(node:podresources_kubelet_down:info[2m]))
          )
        )
      )
    for: 5m
    labels:
      severity: warning
  - alert: PodCgroupDrift
    annotations:
      description: The {{ $labels.setting }} of {{ with $labels.container }}container
        {{ . }} in {{ end }}{{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node
        }} is not what the kubelet set. Find what else writes to cgroups there, then
        recreate the pod.
      runbook_url: docs/alerts.md#podcgroupdrift
      summary: The kernel enforces something other than what the kubelet set.
    expr: |-
      (
        group by (cluster, node, namespace, pod, container, setting) (
          podresources_container_cgroup_drift{job="podresources-exporter"} or podresources_pod_cgroup_drift{job="podresources-exporter"}
        )
        or (
          group by (cluster, node, namespace, pod, container, setting) (ALERTS{alertname="PodCgroupDrift", alertstate="firing"})
          and on (cluster, node) (node:podresources_exporter_restarting:info or last_over_time(node:podresources_kubelet_down:info[2m]))
        )
      )
      * on (cluster, node, namespace, pod) group_left (workload_type, workload) topk by (cluster, node, namespace, pod) (1,
        group by (cluster, node, namespace, pod, workload_type, workload) (ALERTS{alertname="PodCgroupDrift"})
        or on (cluster, node, namespace, pod) pod:podresources_pod_workload:info
        or on (cluster, node, namespace, pod) group by (cluster, node, namespace, pod) (
          group by (cluster, node, namespace, pod, container, setting) (
            podresources_container_cgroup_drift{job="podresources-exporter"} or podresources_pod_cgroup_drift{job="podresources-exporter"}
          )
          or (
            group by (cluster, node, namespace, pod, container, setting) (ALERTS{alertname="PodCgroupDrift", alertstate="firing"})
            and on (cluster, node) (node:podresources_exporter_restarting:info or last_over_time(node:podresources_kubelet_down:info[2m]))
          )
        )
      )
    for: 5m
    labels:
      severity: warning
  - alert: PodAdmissionRejected
    annotations:
      description: '{{ $labels.node }} recently rejected {{ $value }} of the pods
        in {{ $labels.namespace }} with {{ $labels.reason }}. Compare what they ask
        for with what each NUMA node has free.'
      runbook_url: docs/alerts.md#podadmissionrejected
      summary: A kubelet has recently rejected pods that were scheduled to it.
    expr: |-
      count by (cluster, node, namespace, reason) (
        max by (cluster, node, namespace, pod, uid, reason) (
          max_over_time(podresources_pod_rejected_timestamp_seconds{job="podresources-exporter"}[900s])
        ) > time() - 900
      )
    labels:
      severity: warning
  - alert: KubeletAssignmentConflict
    annotations:
      description: On {{ $labels.node }}, more than one pod holds {{ or $value "some"
        }} of {{ $labels.resource }}. Recreate all but one of them.
      runbook_url: docs/alerts.md#kubeletassignmentconflict
      summary: Two pods hold the same device or exclusive CPU.
    expr: |-
      max by (cluster, node, resource) (podresources_assignment_conflicts{job="podresources-exporter"}) > 0
      or (
        (
          max by (cluster, node, resource) (last_over_time(podresources_assignment_conflicts{job="podresources-exporter"}[900s]))
          and group by (cluster, node, resource) (ALERTS{alertname="KubeletAssignmentConflict", alertstate="firing"})
          or 0 * group by (cluster, node, resource) (ALERTS{alertname="KubeletAssignmentConflict", alertstate="firing"})
        )
        and on (cluster, node) (node:podresources_exporter_restarting:info or last_over_time(node:podresources_kubelet_down:info[2m]))
      )
    for: 5m
    labels:
      severity: warning
  - alert: KubeletCheckpointCorrupt
    annotations:
      description: '{{ $labels.file }} on {{ $labels.node }} is corrupt. Drain the
        node and remove the file before the kubelet restarts.'
      runbook_url: docs/alerts.md#kubeletcheckpointcorrupt
      summary: A checkpoint is corrupt, so the kubelet will not survive a restart.
    expr: |-
      group by (cluster, node, file) (podresources_checkpoint_state{job="podresources-exporter", state="corrupt"} == 1)
      unless on (cluster, node) podresources_finding{job="podresources-exporter", kind="kubelet_not_starting"}
      or (
        group by (cluster, node, file) (ALERTS{alertname="KubeletCheckpointCorrupt", alertstate="firing"})
        and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
      )
    for: 1m
    labels:
      severity: critical
  - expr: |
      max by (cluster, node, namespace, pod, uid) (
        timestamp(podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter"})
        and ignoring (state) (
          podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", state="deferred"}
            <= timestamp(podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter"}) - 180
          or podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", state="infeasible"}
            <= timestamp(podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter"}) - 60
          or podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", state="error"}
            <= timestamp(podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter"}) - 300
          or podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", state="in_progress"}
            <= timestamp(podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter"}) - 600
          or podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter", state="proposed"}
            <= timestamp(podresources_pod_resize_state_since_timestamp_seconds{job="podresources-exporter"}) - 600
          or podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter"}
            < on (cluster, node, namespace, pod, uid) group_left ()
            max by (cluster, node, namespace, pod, uid) (pod:podresources_resize_stuck:last_seen_timestamp_seconds) - 10
          or abs(
            podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter"}
            - on (cluster, job, instance) group_left ()
            max by (cluster, job, instance) (process_start_time_seconds{job="podresources-exporter"})
          ) < 30
            and on (cluster, node, namespace, pod, uid) pod:podresources_resize_stuck:last_seen_timestamp_seconds
        )
      )
      or (
        max by (cluster, node, namespace, pod, uid) (pod:podresources_resize_stuck:last_seen_timestamp_seconds)
          > time() - 900
        unless on (cluster, node, namespace, pod, uid) podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter"}
        unless on (cluster, node) (
          podresources_source_up{job="podresources-exporter"}
          unless ignoring (source) podresources_source_up{job="podresources-exporter", source="pods"} == 0
        )
      )
      or (
        max by (cluster, node, namespace, pod, uid) (pod:podresources_resize_stuck:last_seen_timestamp_seconds)
        and on (cluster, node) podresources_finding{job="podresources-exporter", kind="kubelet_not_starting"}
        unless on (cluster, node, namespace, pod, uid) podresources_pod_resize_start_timestamp_seconds{job="podresources-exporter"}
      )
    record: pod:podresources_resize_stuck:last_seen_timestamp_seconds
  - alert: PodResizeStuck
    annotations:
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
      runbook_url: docs/alerts.md#podresizestuck
      state: |-
        {{- $pod := printf "{cluster=%q, namespace=%q, pod=%q, uid=%q}" $labels.cluster $labels.namespace $labels.pod $labels.uid }}
        {{- range $i, $_ := printf "group by (state) (podresources_pod_resize_state%s)" $pod | query | sortByLabel "state" }}
          {{- if $i }}, {{ end }}{{ .Labels.state }}
        {{- else }}none{{ end }}
      summary: An in-place resize of a pod is stuck.
    expr: |-
      (
        max by (cluster, node, namespace, pod, uid) (pod:podresources_resize_stuck:last_seen_timestamp_seconds)
      )
      * on (cluster, node, namespace, pod) group_left (workload_type, workload) topk by (cluster, node, namespace, pod) (1,
        group by (cluster, node, namespace, pod, workload_type, workload) (ALERTS{alertname="PodResizeStuck"})
        or on (cluster, node, namespace, pod) pod:podresources_pod_workload:info
        or on (cluster, node, namespace, pod) group by (cluster, node, namespace, pod) (
          max by (cluster, node, namespace, pod, uid) (pod:podresources_resize_stuck:last_seen_timestamp_seconds)
        )
      )
    labels:
      severity: warning
  - alert: PodResourcesSourceDown
    annotations:
      description: The exporter on {{ $labels.node }} cannot read its {{ $labels.source
        }} source. Run its check command for the remedy.
      runbook_url: docs/alerts.md#podresourcessourcedown
      summary: The exporter cannot read one of its sources.
    expr: |-
      max by (cluster, node, source) (podresources_source_up{job="podresources-exporter"}) == 0
      unless on (cluster, node, source) (
        podresources_source_up{job="podresources-exporter", source=~"checkpoints|podresources|allocatable"}
        and on (cluster, node) podresources_checkpoint_state{job="podresources-exporter", state="corrupt"}
        or podresources_source_up{job="podresources-exporter", source=~"podresources|allocatable"}
        and on (cluster, node) podresources_finding{job="podresources-exporter", kind=~"state_refused|kubelet_not_starting"}
        or podresources_source_up{job="podresources-exporter", source=~"node|slices"}
        and on (cluster, node) podresources_source_up{job="podresources-exporter", source="pods"} == 0
      )
      or (
        0 * group by (cluster, node, source) (ALERTS{alertname="PodResourcesSourceDown", alertstate="firing"})
        and on (cluster, node) node:podresources_exporter_restarting:info
        unless on (cluster, node) podresources_source_up{job="podresources-exporter"}
      )
    for: 5m
    labels:
      severity: warning
  - alert: PodResourcesDriftBlind
    annotations:
      description: The exporter on {{ $labels.node }} finds no container's cgroup,
        so PodCgroupDrift cannot fire for them. Check that the kubelet and the container
        runtime use the same cgroup driver.
      runbook_url: docs/alerts.md#podresourcesdriftblind
      summary: The drift check finds no container on a node.
    expr: |-
      group by (cluster, node) (podresources_containers_unchecked{job="podresources-exporter", reason="not_found"} > 0)
      and on (cluster, node) podresources_feature_available{job="podresources-exporter", feature="drift"} == 0
      or (
        group by (cluster, node) (ALERTS{alertname="PodResourcesDriftBlind", alertstate="firing"})
        and on (cluster, node) (node:podresources_exporter_restarting:info or node:podresources_kubelet_down:info)
      )
    for: 15m
    labels:
      severity: info
