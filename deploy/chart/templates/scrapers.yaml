{{- if and .Values.rbac.scrapers (or .Values.prometheus.podMonitor.enabled .Values.prometheus.monitor.enabled) }}
{{- $metadata := include "exporter.metadata" (list . dict) | fromYaml }}
{{- $_ := set $metadata "name" (printf "%s-scraper" $metadata.name) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
- apiGroups: [""]
  resources: [pods, services, endpoints]
  verbs: [get, list, watch]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ quote $metadata.name }}
subjects:
{{- toYaml .Values.rbac.scrapers | nindent 0 }}
{{- end }}
