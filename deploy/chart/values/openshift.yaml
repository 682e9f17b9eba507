# SELinux keeps the usual container type from the kubelet's socket, and the restricted SCC allows no host path.
seLinuxType: spc_t
rbac:
  createSCC: true
