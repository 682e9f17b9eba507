{{/* Prometheus 2 takes no duration where it expects a number. The schema allows one number and one unit. */}}
{{- define "exporter.seconds" -}}
{{ mul (regexFind "^[0-9]+" . | atoi) (get (dict "s" 1 "m" 60 "h" 3600) (regexFind "[smh]$" .)) }}
{{- end }}

{{/*
The files in rules/ are full of Prometheus's own templates, so Helm does not render them. It fills in their ${names},
and gives each alert what the values say of it.
*/}}
{{- define "exporter.ruleGroups" -}}
{{- $values := .Values.prometheus.rules }}
{{- $names := dict
  "selector" ($values.selector | default (printf "job=%q" .Values.prometheus.job) | replace "\n" " ")
  "resizeGapTolerance" (include "exporter.seconds" $values.resizeGapTolerance)
  "rejectionWindow" (include "exporter.seconds" $values.rejectionWindow)
}}
{{- range $state, $after := $values.resizeStuckAfter }}
{{- $_ := set $names $state (include "exporter.seconds" $after) }}
{{- end }}

{{- $groups := list }}
{{- range $path, $_ := .Files.Glob "rules/*.yaml" }}
{{- $text := $.Files.Get $path }}
{{- range $name, $value := $names }}{{ $text = replace (printf "${%s}" $name) $value $text }}{{ end }}
{{- $group := fromYaml $text }}
{{- with $group.Error }}{{ fail (printf "%s: %s" $path .) }}{{ end }}
{{- $rules := list }}
{{- range $rule := $group.rules }}
{{- if not $rule.alert }}
{{- $rules = append $rules $rule }}
{{- else }}
{{- /* Values that were saved with an older chart lack the newer alerts, so those carry their own defaults. */}}
{{- $alert := mergeOverwrite (dict "enabled" true) ($rule.defaults | default dict) (get $values.alerts $rule.alert | default dict) }}
{{- $rule = omit $rule "defaults" }}
{{- if $alert.enabled }}
{{- $_ := set $rule "labels" (merge (dict "severity" $alert.severity) $values.alertLabels) }}
{{- $_ := set $rule.annotations "runbook_url" (printf "%s#%s" $values.runbookURL (lower $rule.alert)) }}
{{- $rules = append $rules (merge $rule (pick $alert "for")) }}
{{- end }}
{{- end }}
{{- end }}
{{- if $rules }}{{ $groups = append $groups (set $group "rules" $rules) }}{{ end }}
{{- end }}
{{- dict "groups" $groups | toYaml }}
{{- end }}
