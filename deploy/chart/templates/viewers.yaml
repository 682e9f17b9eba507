{{- /* The proxy reaches any port of a pod, so it is granted in the exporter's namespace only. */ -}}
{{- $name := printf "%s-viewer" (include "exporter.fullname" .) }}
{{- range $kind := .Values.rbac.viewers | empty | ternary list (list "ClusterRole" "Role") }}
{{- $metadata := dict "name" $name "labels" (include "exporter.labels" (list $ dict) | fromYaml) }}
{{- if eq $kind "Role" }}{{ $_ := set $metadata "namespace" (include "exporter.namespace" $) }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
{{- if eq $kind "Role" }}
- apiGroups: [""]
  resources: [pods/proxy]
  verbs: [get]
{{- else }}
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list]
- apiGroups: [""]
  resources: [nodes]
  verbs: [list]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ quote $name }}
subjects:
{{- toYaml $.Values.rbac.viewers | nindent 0 }}
{{- end }}
