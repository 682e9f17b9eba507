{{- define "exporter.relayDir" }}/run/podresources{{ end }}

{{- define "exporter.relaySecurityContext" -}}
{{- $own := dict
  "runAsUser" 0 "runAsGroup" 0 "runAsNonRoot" false "allowPrivilegeEscalation" false "readOnlyRootFilesystem" true
  "capabilities" (dict "drop" (list "ALL"))
}}
{{- /* The relay is what opens the kubelet's files, so it needs any label that was set for that. */}}
{{- $inherited := pick (.Values.containerSecurityContext | default dict) "seLinuxOptions" }}
{{- mergeOverwrite $own (deepCopy $inherited) (deepCopy (.Values.relay.securityContext | default dict)) | toYaml }}
{{- end }}

{{- define "exporter.relayContainer" -}}
name: relay
image: {{ include "exporter.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
command: [/bin/podresources-relay]
args:
- -dir={{ include "exporter.relayDir" . }}
- {{ printf "-kubelet.root-dir=%s" (clean .Values.kubelet.rootDir) | quote }}
- -checkpoints={{ not .Values.kubelet.socketOnly }}
{{- if and (include "exporter.readsKubeletConfig" .) (not .Values.kubelet.socketOnly) }}
- -kubelet-config
{{- end }}
{{- if eq .Values.pods.source "kubelet" }}
- -pods-api
{{- else if eq .Values.pods.source "logs" }}
- {{ printf "-pod-logs=%s" .Values.pods.logsDir | quote }}
{{- end }}
env:
{{- /* Both are read before main. Transparent huge pages alone would take the relay from 0.5 MiB to over 4. */}}
- {name: GODEBUG, value: disablethp=1}
- {name: GOMAXPROCS, value: "1"}
resources:
  {{- .Values.relay.resources | toYaml | nindent 2 }}
securityContext:
  {{- include "exporter.relaySecurityContext" . | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
{{ include "exporter.volumeMounts" (list . "relay") }}
{{- end }}

{{- define "exporter.containerSecurityContext" -}}
{{- $context := deepCopy (.Values.containerSecurityContext | default dict) }}
{{- if and .Values.relay.enabled (not (hasKey $context "runAsUser")) }}
{{- $context = mergeOverwrite (dict "runAsUser" 65534 "runAsGroup" 65534 "runAsNonRoot" true) $context }}
{{- end }}
{{- toYaml $context }}
{{- end }}
