{{- if or .Values.service.enabled .Values.prometheus.monitor.enabled -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "exporter.metadata" (list . dict) | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "exporter.selectorLabels" . | nindent 4 }}
  ports:
  - name: metrics
    port: {{ .Values.service.port }}
    targetPort: metrics
{{- end }}
