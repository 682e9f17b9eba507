# Each node's exporter is replaced at minute 10, by one that knows of no lost device. What is mended, is mended at minute 40.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
- name: a lost device is remembered until it is back
  interval: 1m
  input_series:
  # Its exporter restarts once more, and then the same ID returns.
  - {series: 'podresources_source_up{job="podresources-exporter", instance="old", node="by-id", source="podresources"}', values: 1x9 stale}
  - {series: 'podresources_source_up{job="podresources-exporter", instance="new", node="by-id", source="podresources"}', values: _x11 1x19 stale _x2 1x16}
  - {series: 'podresources_finding{job="podresources-exporter", instance="old", node="by-id", kind="device_lost", subject="GPU-3"}', values: 1x9 stale}
  - {series: 'podresources_device_info{job="podresources-exporter", instance="new", node="by-id", device_id="GPU-2"}', values: _x11 1x39}
  - {series: 'podresources_device_info{job="podresources-exporter", instance="new", node="by-id", device_id="GPU-3"}', values: _x40 1x10}
  # A device with another ID takes its place.
  - {series: 'podresources_source_up{job="podresources-exporter", instance="old", node="replaced", source="podresources"}', values: 1x9 stale}
  - {series: 'podresources_source_up{job="podresources-exporter", instance="new", node="replaced", source="podresources"}', values: _x11 1x39}
  - {series: 'podresources_finding{job="podresources-exporter", instance="old", node="replaced", kind="device_lost", subject="GPU-3"}', values: 1x9 stale}
  - {series: 'podresources_numa_allocatable{job="podresources-exporter", instance="old", node="replaced", resource="example.com/gpu", unit="integer"}', values: 3x9 stale}
  - {series: 'podresources_numa_allocatable{job="podresources-exporter", instance="new", node="replaced", resource="example.com/gpu", unit="integer"}', values: _x11 3x28 4x10}
  # The ID was never known.
  - {series: 'podresources_source_up{job="podresources-exporter", instance="old", node="by-resource", source="podresources"}', values: 1x9 stale}
  - {series: 'podresources_source_up{job="podresources-exporter", instance="new", node="by-resource", source="podresources"}', values: _x11 1x39}
  - {series: 'podresources_finding{job="podresources-exporter", instance="old", node="by-resource", kind="device_lost", subject="example.com/gpu"}', values: 1x9 stale}
  - {series: 'podresources_numa_allocatable{job="podresources-exporter", instance="old", node="by-resource", resource="example.com/gpu", unit="integer"}', values: 2x9 stale}
  - {series: 'podresources_numa_allocatable{job="podresources-exporter", instance="new", node="by-resource", resource="example.com/gpu", unit="integer"}', values: _x11 2x28 4x10}
  # Its resource has no series until it returns.
  - {series: 'podresources_source_up{job="podresources-exporter", instance="old", node="all-gone", source="podresources"}', values: 1x9 stale}
  - {series: 'podresources_source_up{job="podresources-exporter", instance="new", node="all-gone", source="podresources"}', values: _x11 1x39}
  - {series: 'podresources_finding{job="podresources-exporter", instance="old", node="all-gone", kind="device_lost", subject="example.com/gpu"}', values: 1x9 stale}
  - {series: 'podresources_numa_allocatable{job="podresources-exporter", instance="new", node="all-gone", resource="example.com/gpu", unit="integer"}', values: _x40 4x10}
  - {series: 'podresources_numa_allocatable{job="podresources-exporter", node="all-gone", resource="example.com/nic", unit="integer"}', values: 8x50}
  # Another plugin's devices do not make up for it.
  - {series: 'podresources_source_up{job="podresources-exporter", instance="old", node="still-lost", source="podresources"}', values: 1x9 stale}
  - {series: 'podresources_source_up{job="podresources-exporter", instance="new", node="still-lost", source="podresources"}', values: _x11 1x39}
  - {series: 'podresources_finding{job="podresources-exporter", instance="old", node="still-lost", kind="device_lost", subject="GPU-3"}', values: 1x9 stale}
  - {series: 'podresources_numa_allocatable{job="podresources-exporter", instance="old", node="still-lost", resource="example.com/gpu", unit="integer"}', values: 3x9 stale}
  - {series: 'podresources_numa_allocatable{job="podresources-exporter", instance="new", node="still-lost", resource="example.com/gpu", unit="integer"}', values: _x11 3x39}
  - {series: 'podresources_numa_allocatable{job="podresources-exporter", node="still-lost", resource="example.com/nic", unit="integer"}', values: _x20 8x30}
  # The node is deleted.
  - {series: 'podresources_source_up{job="podresources-exporter", instance="old", node="deleted", source="podresources"}', values: 1x9 stale}
  - {series: 'podresources_finding{job="podresources-exporter", instance="old", node="deleted", kind="device_lost", subject="GPU-3"}', values: 1x9 stale}
  # The exporter that reported it withdraws it, as when a GPU is cut into other slices.
  - {series: 'podresources_source_up{job="podresources-exporter", instance="old", node="withdrawn", source="podresources"}', values: 1x50}
  - {series: 'podresources_finding{job="podresources-exporter", instance="old", node="withdrawn", kind="device_lost", subject="MIG-1"}', values: 1x9 stale}
  promql_expr_test:
  # The minutes for which each alert fired, from minute 5 on.
  - eval_time: 50m
    expr: sum by (node) (count_over_time(ALERTS{alertname="KubeletDeviceLost", alertstate="firing", node!="deleted"}[1h]))
    exp_samples:
    - {labels: '{node="by-id"}', value: 35}
    - {labels: '{node="replaced"}', value: 35}
    - {labels: '{node="by-resource"}', value: 35}
    - {labels: '{node="all-gone"}', value: 35}
    - {labels: '{node="still-lost"}', value: 46}
    - {labels: '{node="withdrawn"}', value: 5}
  # This one ends with a range, whose first sample Prometheus 3 leaves out and Prometheus 2 does not.
  - eval_time: 50m
    expr: count(count_over_time(ALERTS{alertname="KubeletDeviceLost", alertstate="firing", node="deleted"}[1h]) >= 19 <= 20)
    exp_samples:
    - {labels: '{}', value: 1}
  alert_rule_test:
  - eval_time: 40m
    alertname: KubeletDeviceLost
    exp_alerts:
    - exp_labels: {severity: warning, node: still-lost}
      exp_annotations:
        summary: A node has lost a device that no pod holds.
        runbook_url: docs/alerts.md#kubeletdevicelost
        description: "still-lost no longer offers a device that it had: GPU-3. Check the device plugin and the kernel's log."
