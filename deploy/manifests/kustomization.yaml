apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, exporter.yaml]
images:
# Set these to the image that you built.
- name: podresources-exporter
  newName: podresources-exporter
  newTag: dev
