# For an OpenTelemetry Collector with the prometheus receiver. It needs to list and watch pods. Add your own exporter.
receivers:
  prometheus:
    config:
      scrape_configs:
      - job_name: podresources-exporter
        scrape_interval: 30s
        kubernetes_sd_configs:
        - role: pod
          selectors:
          - role: pod
            label: app.kubernetes.io/name=podresources-exporter
        honor_labels: true
        relabel_configs:
        - source_labels: [__meta_kubernetes_pod_container_port_name]
          regex: metrics
          action: keep
        - source_labels: [__meta_kubernetes_pod_node_name]
          target_label: node
processors:
  # The receiver names the exporter's own pod in the resource, which a backend would take for each series' workload.
  resource/podresources:
    attributes:
    - {pattern: '^k8s\.(namespace|pod|container|daemonset)\.', action: delete}
exporters:
  debug: {}
service:
  pipelines:
    metrics: {receivers: [prometheus], processors: [resource/podresources], exporters: [debug]}
