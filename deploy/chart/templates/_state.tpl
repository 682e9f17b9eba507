{{/* The state volume's mount. The kubelet gives a host path to root, so the exporter writes one level below it. */}}
{{- define "exporter.stateMount" }}/var/lib/podresources-exporter{{ end }}
{{- define "exporter.stateDir" }}{{ include "exporter.stateMount" . }}/state{{ end }}

{{/* Empty for an emptyDir. */}}
{{- define "exporter.stateHostPath" -}}
{{- if not (hasKey .Values "state") }}{{ fail "the value state is missing: upgrade with --reset-then-reuse-values" }}{{ end }}
{{- if and .Values.state.hostPath (not .Values.kubelet.socketOnly) }}
{{- $path := clean .Values.state.hostPath }}
{{- if hasPrefix (printf "%s/" (trimSuffix "/" $path)) (printf "%s/" (clean .Values.kubelet.rootDir)) }}
{{- fail "state.hostPath holds kubelet.rootDir, and is mounted writable. Give it a directory of its own" }}
{{- end }}
{{- $path }}
{{- end }}
{{- end }}

{{/* It runs as root in the exporter's group, and opens the state directory to that group. */}}
{{- define "exporter.stateInitContainer" -}}
{{- $exporter := include "exporter.containerSecurityContext" . | fromYaml }}
{{- $context := include "exporter.relaySecurityContext" . | fromYaml }}
{{- $_ := set $context "runAsGroup" (dig "runAsGroup" (dig "runAsGroup" 0 .Values.securityContext) $exporter) -}}
name: state-dir
image: {{ include "exporter.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
command: [/bin/podresources-relay]
args:
- -make-state-dir={{ include "exporter.stateDir" . }}
resources:
  {{- .Values.relay.resources | toYaml | nindent 2 }}
securityContext:
  {{- toYaml $context | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
{{ include "exporter.volumeMounts" (list . "state-dir") }}
{{- end }}
