# The alerts that rest on podresources_finding, and the ones that they silence.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
- name: a refused state file pages once, although its CPUs have leaked and its kubelet is down
  interval: 1m
  input_series:
  - series: 'podresources_finding{job="podresources-exporter", instance="a", node="n1", kind="state_refused", subject="cpu_manager_state"}'
    values: 1x10 stale
  - series: 'podresources_finding{job="podresources-exporter", instance="a", node="n1", kind="cpus_leaked", subject="cpu_manager_state"}'
    values: 1x10 stale
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="podresources"}'
    values: 0x10 1x10
  alert_rule_test:
  - {alertname: KubeletStateRefused, eval_time: 0m}
  - eval_time: 1m
    alertname: KubeletStateRefused
    exp_alerts:
    - exp_labels: {severity: critical, node: n1, file: cpu_manager_state}
      exp_annotations:
        summary: The kubelet will refuse one of its state files, so it will not survive a restart.
        runbook_url: docs/alerts.md#kubeletstaterefused
        description: >-
          cpu_manager_state on n1 is intact, but the kubelet will not start on it. Drain the node and remove the file
          before the kubelet restarts.
  promql_expr_test:
  - {eval_time: 10m, expr: 'count by (alertname) (ALERTS{node="n1"})', exp_samples: [{labels: '{alertname="KubeletStateRefused"}', value: 1}]}
  - {eval_time: 11m, expr: 'ALERTS{node="n1"}'}

- name: a corrupt file silences its own source, and no other
  interval: 1m
  input_series:
  - series: 'podresources_checkpoint_state{job="podresources-exporter", instance="a", node="n1", file="cpu_manager_state", state="corrupt"}'
    values: 1x10
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="checkpoints"}'
    values: 0x10
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n1", source="pods"}'
    values: 0x10
  - series: 'podresources_checkpoint_state{job="podresources-exporter", instance="a", node="n2", file="cpu_manager_state", state="unreadable"}'
    values: 1x10
  - series: 'podresources_source_up{job="podresources-exporter", instance="a", node="n2", source="checkpoints"}'
    values: 0x10
  promql_expr_test:
  - eval_time: 10m
    expr: count by (alertname, node, source) (ALERTS{node!=""})
    exp_samples:
    - {labels: '{alertname="KubeletCheckpointCorrupt", node="n1"}', value: 1}
    - {labels: '{alertname="PodResourcesSourceDown", node="n1", source="pods"}', value: 1}
    - {labels: '{alertname="PodResourcesSourceDown", node="n2", source="checkpoints"}', value: 1}

- name: CPUs have leaked, and a container is not pinned
  interval: 1m
  input_series:
  - series: 'podresources_finding{job="podresources-exporter", instance="a", node="n1", kind="cpus_leaked", subject="cpu_manager_state"}'
    values: 1x6 stale
  - series: 'podresources_finding{job="podresources-exporter", instance="a", node="n1", kind="not_pinned", namespace="ml", pod="trainer", container="main", subject="cpu"}'
    values: 1x6 stale
  alert_rule_test:
  - {alertname: KubeletCPUsLeaked, eval_time: 4m}
  - {alertname: PodCPUsNotPinned, eval_time: 4m}
  - eval_time: 5m
    alertname: KubeletCPUsLeaked
    exp_alerts:
    - exp_labels: {severity: warning, node: n1}
      exp_annotations:
        summary: The CPU manager has lost track of some CPUs.
        runbook_url: docs/alerts.md#kubeletcpusleaked
        description: >-
          No pod can use some of the CPUs of n1, and its kubelet will refuse cpu_manager_state at its next start. Drain
          the node and remove that file.
  - eval_time: 5m
    alertname: PodCPUsNotPinned
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, namespace: ml, pod: trainer, container: main}
      exp_annotations:
        summary: A container that should have exclusive CPUs runs in the shared pool.
        runbook_url: docs/alerts.md#podcpusnotpinned
        description: Container main in ml/trainer on n1 is Guaranteed whole CPUs, and has none of its own. Recreate the pod.
  - {alertname: KubeletCPUsLeaked, eval_time: 7m}
  - {alertname: PodCPUsNotPinned, eval_time: 7m}

- name: drift is blind on one node, misses one container on another, and is off on a third
  interval: 1m
  input_series:
  - {series: 'podresources_containers_unchecked{job="podresources-exporter", instance="a", node="n1", reason="not_found"}', values: 9x20}
  - {series: 'podresources_feature_available{job="podresources-exporter", instance="a", node="n1", feature="drift"}', values: 0x16 1}
  - {series: 'podresources_containers_unchecked{job="podresources-exporter", instance="a", node="n2", reason="not_found"}', values: 1x20}
  - {series: 'podresources_feature_available{job="podresources-exporter", instance="a", node="n2", feature="drift"}', values: 1x20}
  - {series: 'podresources_feature_available{job="podresources-exporter", instance="a", node="n3", feature="drift"}', values: 0x20}
  alert_rule_test:
  - {alertname: PodResourcesDriftBlind, eval_time: 14m}
  - eval_time: 15m
    alertname: PodResourcesDriftBlind
    exp_alerts:
    - exp_labels: {severity: info, node: n1}
      exp_annotations:
        summary: The drift check finds no container on a node.
        runbook_url: docs/alerts.md#podresourcesdriftblind
        description: >-
          The exporter on n1 finds no container's cgroup, so PodCgroupDrift cannot fire for them. Check that the kubelet
          and the container runtime use the same cgroup driver.
  - {alertname: PodResourcesDriftBlind, eval_time: 17m}

- name: a kubelet that does not start pages once, and names the file that it refuses
  interval: 1m
  input_series:
  - {series: 'podresources_finding{job="podresources-exporter", node="n1", kind="kubelet_not_starting", subject="kubelet"}', values: _ 1x9 stale}
  - {series: 'podresources_finding{job="podresources-exporter", node="n1", kind="state_refused", subject="cpu_manager_state"}', values: 1x10 stale}
  - {series: 'podresources_source_up{job="podresources-exporter", node="n1", source="podresources"}', values: 0x10 1}
  - {series: 'podresources_source_up{job="podresources-exporter", node="n1", source="allocatable"}', values: 0x10 1}
  alert_rule_test:
  - {alertname: KubeletNotStarting, eval_time: 1m}
  - eval_time: 2m
    alertname: KubeletNotStarting
    exp_alerts:
    - exp_labels: {severity: critical, node: n1}
      exp_annotations:
        summary: A kubelet exits each time that it starts.
        runbook_url: docs/alerts.md#kubeletnotstarting
        description: >-
          The kubelet on n1 does not get through its start, so no pod there can start, stop or be resized. Its state file
          cpu_manager_state is at fault. Read the kubelet's log on the node.
  promql_expr_test:
  - {eval_time: 10m, expr: 'count by (alertname) (ALERTS{node="n1"})', exp_samples: [{labels: '{alertname="KubeletNotStarting"}', value: 1}]}
  - {eval_time: 11m, expr: 'ALERTS{node="n1"}'}

- name: an alert that outlives its series gives no count that it does not know
  interval: 1m
  input_series:
  - {series: 'podresources_assignment_conflicts{job="podresources-exporter", node="n1", resource="cpu"}', values: 2x9 stale}
  - {series: 'podresources_source_up{job="podresources-exporter", node="n1", source="podresources"}', values: 1x8 0x30}
  alert_rule_test:
  - eval_time: 30m
    alertname: KubeletAssignmentConflict
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, resource: cpu}
      exp_annotations:
        summary: Two pods hold the same device or exclusive CPU.
        runbook_url: docs/alerts.md#kubeletassignmentconflict
        description: On n1, more than one pod holds some of cpu. Recreate all but one of them.

- name: an edit of the configuration warns, holds through the restart that fails, and adds no second page then
  interval: 1m
  input_series:
  - {series: 'podresources_finding{job="podresources-exporter", node="n1", kind="config_refused", subject="cpu_manager_state"}', values: 1x4 stale}
  - {series: 'podresources_finding{job="podresources-exporter", node="n1", kind="state_refused", subject="cpu_manager_state"}', values: _x5 1x4 stale}
  - {series: 'podresources_finding{job="podresources-exporter", node="n1", kind="kubelet_not_starting", subject="kubelet"}', values: _x6 1x3 stale}
  - {series: 'podresources_source_up{job="podresources-exporter", node="n1", source="podresources"}', values: 1x4 0x4 1}
  alert_rule_test:
  - {alertname: KubeletConfigRefused, eval_time: 0m}
  - eval_time: 1m
    alertname: KubeletConfigRefused
    exp_alerts:
    - exp_labels: {severity: warning, node: n1, file: cpu_manager_state}
      exp_annotations:
        summary: The kubelet's configuration has changed so that it will not survive a restart.
        runbook_url: docs/alerts.md#kubeletconfigrefused
        description: >-
          The kubelet's configuration file on n1 has changed so that the next kubelet will not start on cpu_manager_state.
          Undo the edit, or follow the runbook, before the kubelet restarts.
  promql_expr_test:
  - eval_time: 9m
    expr: count by (alertname) (ALERTS{node="n1"})
    exp_samples: [{labels: '{alertname="KubeletConfigRefused"}', value: 1}, {labels: '{alertname="KubeletNotStarting"}', value: 1}]
  - {eval_time: 10m, expr: 'ALERTS{node="n1"}'}
