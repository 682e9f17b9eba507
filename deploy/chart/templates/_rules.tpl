{{/* Prometheus 2 takes no duration where it expects a number. The schema allows one number and one unit. */}}
{{- define "exporter.seconds" -}}
{{ mul (regexFind "^[0-9]+" . | atoi) (get (dict "s" 1 "m" 60 "h" 3600) (regexFind "[smh]$" .)) }}
{{- end }}

{{/*
Each file in rules/ is one group. They are full of Prometheus's own templates, so Helm does not render them. It fills in
their ${names}, and adds what the values say of each alert. That is done on the text, which toYaml would make hard to
read. So a blank line parts one alert from the next, and an alert's annotations come last.
*/}}
{{- define "exporter.ruleGroups" -}}
{{- $values := .Values.prometheus.rules }}
{{- $names := dict
  "selector" ($values.selector | default (printf "job=%q" .Values.prometheus.job) | replace "\n" " ")
  "gap" $values.resizeGapTolerance
  "rejectionWindow" (include "exporter.seconds" $values.rejectionWindow)
}}
{{- $unknown := deepCopy $values.alerts -}}
groups:
{{- range $path, $_ := .Files.Glob "rules/*.yaml" }}
  {{- $text := $.Files.Get $path | trim }}
  {{- range $name, $value := $names }}
    {{- $text = replace (printf "${%s}" $name) $value $text }}
  {{- end }}
  {{- $rules := list }}
  {{- range $rule := splitList "\n\n" $text }}
    {{- $alert := regexFind "(?m)^- alert: \\w+" $rule | trimPrefix "- alert: " }}
    {{- $settings := get $values.alerts $alert }}
    {{- $_ := unset $unknown $alert }}
    {{- if not $alert }}
      {{- $rules = append $rules $rule }}
    {{- else if not $settings }}
      {{- fail (printf "prometheus.rules.alerts.%s is missing: upgrade with --reset-then-reuse-values, and turn an alert off with enabled: false" $alert) }}
    {{- else if $settings.enabled }}
      {{- $rules = append $rules (print $rule (include "exporter.alertSettings" (list $alert $values))) }}
    {{- end }}
  {{- end }}
  {{- if $rules }}
- name: podresources-{{ base $path | trimSuffix ".yaml" }}
  rules:
    {{- range $rules }}{{ nindent 2 . }}{{ end }}
  {{- end }}
{{- end }}
{{- range $name, $_ := $unknown }}
  {{- fail (printf "prometheus.rules.alerts.%s: there is no such alert; docs/alerts.md lists them" $name) }}
{{- end }}
{{- end }}

{{/* Takes an alert's name and prometheus.rules, and gives the lines that follow the alert's annotations. */}}
{{- define "exporter.alertSettings" -}}
{{- $alert := first . }}
{{- $values := last . }}
{{- $settings := get $values.alerts $alert }}
{{- with $values.runbookURL }}
  {{- dict "runbook_url" (printf "%s#%s" . (lower $alert)) | toYaml | nindent 4 }}
{{- end }}
{{- $labels := merge (dict "severity" $settings.severity) $values.alertLabels }}
{{- set (pick $settings "for") "labels" $labels | toYaml | nindent 2 }}
{{- end }}
