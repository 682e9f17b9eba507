# SELinux keeps the usual container type from the kubelet's socket, and the restricted SCC allows no host path.
seLinuxType: spc_t
kubelet:
  # Another CA than the API server's signs the kubelets' certificates. Copy it into this chart's namespace, and again
  # when OpenShift rotates it:
  #   oc extract -n openshift-config-managed configmap/kubelet-serving-ca --keys=ca-bundle.crt --confirm
  #   oc create -n podresources configmap kubelet-serving-ca --from-file=ca-bundle.crt --dry-run=client -o yaml | oc apply -f -
  caConfigMap: kubelet-serving-ca
rbac:
  createSCC: true
  # User workload monitoring would give every series this chart's namespace, so the platform's Prometheus scrapes it.
  # That also needs the label openshift.io/cluster-monitoring=true on the namespace.
  scrapers:
  - {kind: ServiceAccount, name: prometheus-k8s, namespace: openshift-monitoring}
networkPolicy:
  namespaces: [openshift-monitoring]
