{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "exporter.metadata" (list . dict) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "exporter.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
  - ports:
    - port: {{ .Values.service.port }}
    from:
    {{- with .Values.networkPolicy.from }}
    {{- toYaml . | nindent 4 }}
    {{- else }}
    - namespaceSelector:
        matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values: {{ toJson .Values.networkPolicy.namespaces }}
      podSelector:
        matchLabels:
          app.kubernetes.io/name: prometheus
    {{- end }}
{{- end }}
