{{- $securityContext := deepCopy .Values.securityContext }}
{{- with .Values.seLinuxType }}
{{- $securityContext = mergeOverwrite $securityContext (dict "seLinuxOptions" (dict "type" .)) }}
{{- end -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "exporter.metadata" (list . dict) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "exporter.selectorLabels" . | nindent 6 }}
  updateStrategy:
    {{- if eq .Values.updateStrategy.type "OnDelete" }}
    type: OnDelete
    {{- else }}
    {{- toYaml .Values.updateStrategy | nindent 4 }}
    {{- end }}
  template:
    metadata:
      labels:
        {{- include "exporter.labels" (list . .Values.podLabels) | nindent 8 }}
      annotations:
        {{- merge dict (.Values.podAnnotations | default dict) (dict "kubectl.kubernetes.io/default-container" "exporter") | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "exporter.serviceAccountName" . | quote }}
      automountServiceAccountToken: {{ and (include "exporter.needsToken" .) (not .Values.relay.enabled) }}
      {{- /* A Service of this name would add variables with the flags' prefix. */}}
      enableServiceLinks: false
      securityContext:
        {{- toYaml $securityContext | nindent 8 }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if and .Values.relay.enabled (include "exporter.stateHostPath" .) }}
      initContainers:
      - {{ include "exporter.stateInitContainer" . | indent 8 | trim }}
      {{- end }}
      containers:
      - name: exporter
        image: {{ include "exporter.image" . | quote }}
        imagePullPolicy: {{ .Values.image.pullPolicy }}
        {{- with .Values.extraArgs }}
        args:
        {{- toYaml . | nindent 8 }}
        {{- end }}
        env:
        {{- include "exporter.env" . | nindent 8 }}
        ports:
        - name: metrics
          containerPort: {{ .Values.service.port }}
        {{- range $field := list "livenessProbe" "readinessProbe" "resources" }}
        {{- with get $.Values $field }}
        {{- dict $field . | toYaml | nindent 8 }}
        {{- end }}
        {{- end }}
        securityContext:
          {{- include "exporter.containerSecurityContext" . | nindent 10 }}
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        {{- include "exporter.volumeMounts" (list . "exporter") | nindent 8 }}
      {{- if .Values.relay.enabled }}
      - {{ include "exporter.relayContainer" . | indent 8 | trim }}
      {{- end }}
      volumes:
      {{- include "exporter.volumes" . | nindent 6 }}
