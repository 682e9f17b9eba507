# SELinux keeps the usual container type from the kubelet's socket, and the restricted SCC allows no host path.
seLinuxType: spc_t
rbac:
  createSCC: true
  # User workload monitoring would give every series this chart's namespace, so the platform's Prometheus scrapes it.
  # That also needs the label openshift.io/cluster-monitoring=true on the namespace.
  scrapers:
  - {kind: ServiceAccount, name: prometheus-k8s, namespace: openshift-monitoring}
networkPolicy:
  namespaces: [openshift-monitoring]
