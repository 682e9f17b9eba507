# Each alert is quiet before its time, fires, and resolves.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
- name: a held device is unavailable
  interval: 1m
  input_series:
  - series: 'podresources_container_device_unavailable{job="podresources-exporter", instance="a", cluster="east", node="n1", namespace="ml", pod="trainer", container="main", resource="example.com/gpu", device_id="GPU-0"}'
    values: 1x6 stale
  - series: 'podresources_container_device_unavailable{job="podresources-exporter", instance="a", cluster="east", node="n1", namespace="ml", pod="trainer", container="main", resource="example.com/gpu", device_id="GPU-1"}'
    values: 1x6 stale
  - series: 'podresources_container_device_unavailable{job="podresources-exporter", instance="a", cluster="east", node="n1", namespace="ml", pod="brief", container="main", resource="example.com/gpu", device_id="GPU-2"}'
    values: 1x2 stale
  alert_rule_test:
  - alertname: PodDeviceUnavailable
    eval_time: 4m
    exp_alerts: []
  - alertname: PodDeviceUnavailable
    eval_time: 5m
    exp_alerts:
    - exp_labels: {severity: warning, cluster: east, node: n1, namespace: ml, pod: trainer, resource: example.com/gpu}
      exp_annotations:
        summary: A pod holds a device that is no longer allocatable.
        runbook_url: docs/alerts.md#poddeviceunavailable
        description: >-
          ml/trainer holds 2 of example.com/gpu that n1 no longer offers. Check the device and its plugin, then
          recreate the pod.
  - alertname: PodDeviceUnavailable
    eval_time: 7m
    exp_alerts: []

- name: a container's and a pod's cgroup drift
  interval: 1m
  input_series:
  - series: 'podresources_container_cgroup_drift{job="podresources-exporter", instance="a", cluster="east", node="n1", namespace="shop", pod="cache", container="store", setting="memory_limit"}'
    values: 1x6 stale
  - series: 'podresources_pod_cgroup_drift{job="podresources-exporter", instance="a", cluster="east", node="n1", namespace="shop", pod="cache", setting="memory_limit"}'
    values: 1x6 stale
  alert_rule_test:
  - alertname: PodCgroupDrift
    eval_time: 4m
    exp_alerts: []
  - alertname: PodCgroupDrift
    eval_time: 5m
    exp_alerts:
    - exp_labels: {severity: warning, cluster: east, node: n1, namespace: shop, pod: cache, container: store, setting: memory_limit}
      exp_annotations:
        summary: The kernel enforces something other than what the kubelet set.
        runbook_url: docs/alerts.md#podcgroupdrift
        description: >-
          The memory_limit of container store in shop/cache on n1 is not what the kubelet set. Find what else writes
          to cgroups there, then recreate the pod.
    - exp_labels: {severity: warning, cluster: east, node: n1, namespace: shop, pod: cache, setting: memory_limit}
      exp_annotations:
        summary: The kernel enforces something other than what the kubelet set.
        runbook_url: docs/alerts.md#podcgroupdrift
        description: >-
          The memory_limit of shop/cache on n1 is not what the kubelet set. Find what else writes to cgroups there,
          then recreate the pod.
  - alertname: PodCgroupDrift
    eval_time: 7m
    exp_alerts: []

- name: rejections count while they are recent, even once the pod is deleted
  interval: 1m
  input_series:
  - series: 'podresources_pod_rejected_timestamp_seconds{job="podresources-exporter", instance="a", cluster="east", node="n1", namespace="ml", pod="old", reason="TopologyAffinityError"}'
    values: _x20 60x20
  - series: 'podresources_pod_rejected_timestamp_seconds{job="podresources-exporter", instance="a", cluster="east", node="n1", namespace="ml", pod="kept", reason="TopologyAffinityError"}'
    values: _x22 1300x18
  - series: 'podresources_pod_rejected_timestamp_seconds{job="podresources-exporter", instance="a", cluster="east", node="n1", namespace="ml", pod="deleted", reason="TopologyAffinityError"}'
    values: _x22 1310 stale
  alert_rule_test:
  - alertname: PodAdmissionRejected
    eval_time: 21m
    exp_alerts: []
  - alertname: PodAdmissionRejected
    eval_time: 36m
    exp_alerts:
    - exp_labels: {severity: warning, cluster: east, node: n1, namespace: ml, reason: TopologyAffinityError}
      exp_annotations:
        summary: A kubelet has recently rejected pods that were scheduled to it.
        runbook_url: docs/alerts.md#podadmissionrejected
        description: >-
          n1 recently rejected 2 of the pods in ml with TopologyAffinityError. Compare what they ask for with what
          each NUMA node has free.
  - alertname: PodAdmissionRejected
    eval_time: 37m
    exp_alerts: []

- name: two pods hold one device
  interval: 1m
  input_series:
  - series: 'podresources_assignment_conflicts{job="podresources-exporter", instance="a", cluster="east", node="n1", resource="example.com/gpu"}'
    values: 1x6 stale
  alert_rule_test:
  - alertname: KubeletAssignmentConflict
    eval_time: 4m
    exp_alerts: []
  - alertname: KubeletAssignmentConflict
    eval_time: 5m
    exp_alerts:
    - exp_labels: {severity: warning, cluster: east, node: n1, resource: example.com/gpu}
      exp_annotations:
        summary: Two pods hold the same device or exclusive CPU.
        runbook_url: docs/alerts.md#kubeletassignmentconflict
        description: >-
          On n1, more than one pod holds 1 of example.com/gpu. Recreate all but one of them.
  - alertname: KubeletAssignmentConflict
    eval_time: 7m
    exp_alerts: []

- name: a checkpoint is corrupt
  interval: 1m
  input_series:
  - series: 'podresources_checkpoint_state{job="podresources-exporter", instance="a", cluster="east", node="n1", file="allocated_pods_state", state="corrupt"}'
    values: 1x2 stale
  - series: 'podresources_checkpoint_state{job="podresources-exporter", instance="a", cluster="east", node="n1", file="pod_status_manager_state", state="unverified"}'
    values: 1x5
  - series: 'podresources_checkpoint_state{job="podresources-exporter", instance="a", cluster="east", node="n1", file="actuated_pods_state", state="absent"}'
    values: 1x5
  alert_rule_test:
  - alertname: KubeletCheckpointCorrupt
    eval_time: 0m
    exp_alerts: []
  - alertname: KubeletCheckpointCorrupt
    eval_time: 1m
    exp_alerts:
    - exp_labels: {severity: critical, cluster: east, node: n1, file: allocated_pods_state}
      exp_annotations:
        summary: A checkpoint is corrupt, so the kubelet will not survive a restart.
        runbook_url: docs/alerts.md#kubeletcheckpointcorrupt
        description: >-
          allocated_pods_state on n1 is corrupt. Drain the node and remove the file before the kubelet restarts.
  - alertname: KubeletCheckpointCorrupt
    eval_time: 3m
    exp_alerts: []
