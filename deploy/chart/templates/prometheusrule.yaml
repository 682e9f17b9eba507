{{- /* Made even when they are off, so that a misspelt alert fails the install either way. */}}
{{- $groups := include "exporter.ruleGroups" . }}
{{- if .Values.prometheus.rules.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "exporter.metadata" (list . .Values.prometheus.rules.additionalLabels) | nindent 2 }}
spec:
  {{- $groups | nindent 2 }}
{{- end }}
