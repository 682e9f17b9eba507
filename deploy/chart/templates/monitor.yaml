{{- $pod := .Values.prometheus.podMonitor }}
{{- $service := .Values.prometheus.monitor }}
{{- if and $pod.enabled $service.enabled }}
{{- fail "set only one of prometheus.podMonitor.enabled and prometheus.monitor.enabled: both would scrape each node twice" }}
{{- end }}
{{- if or $pod.enabled $service.enabled }}
{{- $monitor := $pod.enabled | ternary $pod $service -}}
apiVersion: monitoring.coreos.com/v1
kind: {{ $pod.enabled | ternary "PodMonitor" "ServiceMonitor" }}
metadata:
  {{- include "exporter.metadata" (list . $monitor.additionalLabels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "exporter.selectorLabels" . | nindent 6 }}
  {{- with $monitor.sampleLimit }}
  sampleLimit: {{ int . }}
  {{- end }}
  {{ $pod.enabled | ternary "podMetricsEndpoints" "endpoints" }}:
  - port: metrics
    honorLabels: true
    {{- range $field := list "interval" "scrapeTimeout" "scheme" "tlsConfig" "basicAuth" "metricRelabelings" }}
    {{- with get $monitor $field }}
    {{- dict $field . | toYaml | nindent 4 }}
    {{- end }}
    {{- end }}
    relabelings:
    # The exporter's own namespace, pod and container would leak into the series that name no workload.
    - action: labeldrop
      regex: namespace|pod|container|service|endpoint
    - action: replace
      sourceLabels: [__meta_kubernetes_pod_node_name]
      targetLabel: node
    - action: replace
      replacement: {{ quote .Values.prometheus.job }}
      targetLabel: job
    {{- with $monitor.relabelings }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
