# For a Prometheus that runs in the cluster without the operator. It needs to list and watch pods.
scrape_configs:
- job_name: podresources-exporter
  kubernetes_sd_configs:
  - role: pod
    selectors:
    - role: pod
      label: app.kubernetes.io/name=podresources-exporter
  # Add no namespace, pod or container label to the target: those belong to the workloads.
  honor_labels: true
  relabel_configs:
  # The relay's container has no port, and would be a target that is always down.
  - source_labels: [__meta_kubernetes_pod_container_port_name]
    regex: metrics
    action: keep
  - source_labels: [__meta_kubernetes_pod_node_name]
    target_label: node
