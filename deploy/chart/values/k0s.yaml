# k0s keeps the kubelet's root in its data directory, unless it runs with --kubelet-root-dir.
kubelet:
  rootDir: /var/lib/k0s/kubelet
