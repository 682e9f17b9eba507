{{/* Flags are set as variables, so that commands run through kubectl exec see them too. */}}
{{- define "exporter.env" -}}
{{- $flags := dict
  "kubelet.root-dir" (clean .Values.kubelet.rootDir)
  "kubelet.max-reply-size" .Values.kubelet.maxReplySize
  "pods.source" .Values.pods.source
  "source.checkpoints" (not .Values.kubelet.socketOnly)
  "source.cgroups" (include "exporter.readsCgroups" . | empty | not)
  "source.dra" (include "exporter.draSource" .)
  "metrics.sizes" .Values.metrics.sizes
  "metrics.max-device-ids" (int .Values.metrics.maxDeviceIDs)
  "poll.interval" .Values.poll.interval
  "resize.stuck-after" .Values.resize.stuckAfter
  "state.dir" (include "exporter.stateDir" .)
  "commands.ask-server" true
  "log.level" .Values.log.level
  "log.format" .Values.log.format
  "web.listen-address" (printf ":%d" (int .Values.service.port))
}}
{{- range $state, $wait := .Values.prometheus.rules.resizeStuckAfter }}
{{- $_ := set $flags (printf "resize.alert-after.%s" (kebabcase $state)) $wait }}
{{- end }}
{{- if include "exporter.readsCgroups" . }}{{ $_ := set $flags "path.cgroupfs" "/host/sys/fs/cgroup" }}{{ end }}
{{- if include "exporter.readsKubeletConfig" . }}
{{- /* The address may be of either family. The exporter takes the brackets that IPv6 needs around IPv4 too. */}}
{{- $_ := set $flags "kubelet.url" (printf "https://[$(HOST_IP)]:%d" (int .Values.kubelet.port)) }}
{{- if .Values.kubelet.caConfigMap }}{{ $_ := set $flags "kubelet.ca-file" "/etc/podresources-exporter/kubelet/ca-bundle.crt" }}{{ end }}
{{- end }}
{{- if eq .Values.pods.source "logs" }}{{ $_ := set $flags "path.pod-logs" .Values.pods.logsDir }}{{ end }}
{{- if .Values.relay.enabled }}{{ $_ := set $flags "relay.dir" (include "exporter.relayDir" .) }}{{ end }}
{{- if .Values.events.enabled }}{{ $_ := set $flags "events" true }}{{ end }}
{{- with .Values.metrics.exclude }}{{ $_ := set $flags "metrics.exclude" . }}{{ end }}
{{- if .Values.web.configSecret }}{{ $_ := set $flags "web.config.file" "/etc/podresources-exporter/web/config.yaml" }}{{ end }}

{{- $env := dict }}
{{- range $flag, $value := $flags }}
{{- $_ := set $env (printf "PODRESOURCES_EXPORTER_%s" (regexReplaceAll "[.-]" (upper $flag) "_")) $value }}
{{- end }}
{{- with .Values.otlp }}
{{- if .endpoint }}
{{- $_ := set $env "OTEL_EXPORTER_OTLP_ENDPOINT" .endpoint }}
{{- $_ := set $env "OTEL_EXPORTER_OTLP_PROTOCOL" .protocol }}
{{- end }}
{{- if .caSecret }}{{ $_ := set $env "OTEL_EXPORTER_OTLP_CERTIFICATE" "/etc/podresources-exporter/otlp/ca.crt" }}{{ end }}
{{- end }}
{{- range $name, $value := .Values.env }}{{ $_ := set $env $name $value }}{{ end -}}

- name: PODRESOURCES_EXPORTER_NODE_NAME
  valueFrom:
    fieldRef:
      fieldPath: spec.nodeName
- name: HOST_IP
  valueFrom:
    fieldRef:
      fieldPath: status.hostIP
{{- with .Values.otlp.headersSecret }}
- name: OTEL_EXPORTER_OTLP_HEADERS
  valueFrom:
    secretKeyRef:
      name: {{ quote . }}
      key: headers
{{- end }}
{{- range $name, $value := $env }}
- name: {{ $name }}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- end }}

{{- define "exporter.readsCgroups" -}}
{{ if and .Values.cgroups.enabled (not .Values.kubelet.socketOnly) }}true{{ end }}
{{- end }}

{{- define "exporter.readsKubeletConfig" -}}
{{- $choice := toString .Values.kubelet.readConfig }}
{{- if or (eq $choice "true") (and (eq $choice "auto") (eq .Values.pods.source "apiserver")) }}true{{ end }}
{{- end }}

{{- define "exporter.needsToken" -}}
{{ if or (eq .Values.pods.source "apiserver") .Values.events.enabled (include "exporter.readsKubeletConfig" .) }}true{{ end }}
{{- end }}

{{/* YAML reads a bare on or off as true or false. */}}
{{- define "exporter.draSource" -}}
{{- $source := .Values.dra.source | toString | replace "true" "on" | replace "false" "off" }}
{{- if and (eq $source "on") (ne .Values.pods.source "apiserver") }}{{ fail "dra.source=on needs pods.source=apiserver" }}{{ end }}
{{- $source }}
{{- end }}
