{{- define "exporter.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "exporter.fullname" -}}
{{- $name := include "exporter.name" . }}
{{- $withRelease := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) }}
{{- .Values.fullnameOverride | default $withRelease | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "exporter.namespace" -}}
{{ .Values.namespaceOverride | default .Release.Namespace }}
{{- end }}

{{- define "exporter.serviceAccountName" -}}
{{ .Values.serviceAccount.name | default (.Values.serviceAccount.create | ternary (include "exporter.fullname" .) "default") }}
{{- end }}

{{- define "exporter.image" -}}
{{- with .Values.image }}
{{- list (($.Values.global).imageRegistry | default .registry) .repository | compact | join "/" }}
{{- if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}

{{- define "exporter.selectorLabels" -}}
app.kubernetes.io/name: {{ include "exporter.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes the root context and an object's own labels. */}}
{{- define "exporter.labels" -}}
{{- $root := first . }}
{{- merge (include "exporter.selectorLabels" $root | fromYaml) (last . | default dict) $root.Values.commonLabels | toYaml }}
{{- end }}

{{/* Takes the root context and an object's own labels. */}}
{{- define "exporter.metadata" -}}
name: {{ include "exporter.fullname" (first .) | quote }}
namespace: {{ include "exporter.namespace" (first .) | quote }}
labels:
  {{- include "exporter.labels" . | nindent 2 }}
{{- end }}
