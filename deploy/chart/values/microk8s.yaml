# MicroK8s keeps the kubelet's root in its snap's common directory.
kubelet:
  rootDir: /var/snap/microk8s/common/var/lib/kubelet
