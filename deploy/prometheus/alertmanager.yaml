# Copy the two routes and the inhibition into your Alertmanager's configuration, and give each route a receiver.
route:
  receiver: nobody
  routes:
  # An autoscaler resizes a workload's pods alike, wherever they run.
  - matchers:
    - alertname =~ "PodResizeStuck|Pod.+AfterResize|PodReplacementTooSmall|PodMemoryVariableTooHigh|PodLimitVariableStale"
    group_by: [cluster, namespace, workload_type, workload]
  # One fault of a node can raise several alerts. These names leave out kubernetes-mixin's Kubelet and Node alerts.
  - matchers:
    - alertname =~ "Pod(Device|CPUs|Resources).+|PodCgroupDrift|PodAdmissionRejected|PodReleaseStuck|PodClaimNotPrepared|NodeDevice.+|Kubelet(Device.+|.+Refused|NotStarting|CheckpointCorrupt|CPUsLeaked|AssignmentConflict)"
    group_by: [cluster, node]

inhibit_rules:
# With no target at all, every node's exporter is missing.
- source_matchers: [alertname = PodResourcesExporterAbsent]
  target_matchers: [alertname = PodResourcesExporterMissing]

receivers:
- name: nobody
