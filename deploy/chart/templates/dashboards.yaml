{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "exporter.fullname" $ }}-{{ base $path | trimSuffix ".json" }}
  namespace: {{ $.Values.dashboards.namespace | default (include "exporter.namespace" $) | quote }}
  labels:
    {{- include "exporter.labels" (list $ $.Values.dashboards.labels) | nindent 4 }}
  {{- with $.Values.dashboards.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  {{- /* The sidecar puts every chart's files in one directory. */}}
  podresources-{{ base $path }}: |
    {{- $dashboard := $.Files.Get $path | mustFromJson }}
    {{- range $dashboard.templating.list }}
    {{- if eq .name "runbooks" }}{{ $_ := set . "query" $.Values.prometheus.rules.runbookURL }}{{ end }}
    {{- end }}
    {{- toPrettyJson $dashboard | nindent 4 }}
{{- end }}
{{- end }}
