apiVersion: v1
kind: Namespace
metadata:
  name: podresources
  labels:
    # The baseline and restricted levels forbid hostPath volumes.
    pod-security.kubernetes.io/enforce: privileged
