{{- if and .Values.rbac.create (include "exporter.needsToken" .) -}}
{{- if eq (include "exporter.serviceAccountName" .) "default" }}
{{- fail "set serviceAccount.name: the default account would let every pod in the namespace read all pods" }}
{{- end -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "exporter.fullname" . | quote }}
  labels:
    {{- include "exporter.labels" (list . dict) | nindent 4 }}
rules:
{{- if eq .Values.pods.source "apiserver" }}
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [nodes]
  verbs: [get]
{{- if include "exporter.readsCgroups" . }}
- apiGroups: [apps]
  resources: [replicasets, statefulsets, daemonsets]
  verbs: [get]
{{- end }}
{{- if ne (include "exporter.draSource" .) "off" }}
- apiGroups: [resource.k8s.io]
  resources: [resourceslices]
  verbs: [get, list, watch]
- apiGroups: [resource.k8s.io]
  resources: [resourceclaims]
  verbs: [get]
{{- end }}
{{- end }}
{{- if include "exporter.readsKubeletConfig" . }}
- apiGroups: [""]
  resources: [nodes/configz]
  verbs: [get]
{{- end }}
{{- if .Values.events.enabled }}
- apiGroups: [""]
  resources: [events]
  verbs: [get, create, patch]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "exporter.fullname" . | quote }}
  labels:
    {{- include "exporter.labels" (list . dict) | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "exporter.fullname" . | quote }}
subjects:
- kind: ServiceAccount
  name: {{ include "exporter.serviceAccountName" . | quote }}
  namespace: {{ include "exporter.namespace" . | quote }}
{{- end }}
