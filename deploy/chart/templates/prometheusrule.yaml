{{- /* Made even when they are off, so that a misspelt alert fails the install either way. */}}
{{- $groups := include "exporter.ruleGroups" . }}
{{- if .Values.prometheus.rules.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "exporter.metadata" (list . .Values.prometheus.rules.additionalLabels) | nindent 2 }}
spec:
  # The exporter decides and remembers, and an alert only compares. A finding and the poll that saw it have the same time
  # as their value. So an alert holds while its finding was in the node's newest scrape, for up to its range without one.
  {{- $groups | nindent 2 }}
{{- end }}
