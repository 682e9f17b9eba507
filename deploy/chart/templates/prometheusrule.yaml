{{- if .Values.prometheus.rules.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "exporter.metadata" (list . .Values.prometheus.rules.additionalLabels) | nindent 2 }}
spec:
  {{- include "exporter.ruleGroups" . | nindent 2 }}
{{- end }}
