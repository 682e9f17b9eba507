{{/* Prometheus 2 takes no duration where it expects a number. The schema allows one number and one unit. */}}
{{- define "exporter.seconds" -}}
{{ mul (regexFind "^[0-9]+" . | atoi) (get (dict "s" 1 "m" 60 "h" 3600) (regexFind "[smh]$" .)) }}
{{- end }}

{{/*
Takes a rule, and gives its expression what two keys of ours ask for.

identity lists the labels, besides cluster and node, that tell one of its alerts from another. Each goes on firing while
its node's exporter restarts, with the value of lastValue if the rule has that.

aboutPod adds the pod's workload. An alert that is under way keeps the one that it has, since labels are its identity.
*/}}
{{- define "exporter.alertExpr" -}}
{{- $expr := trim .expr }}
{{- if hasKey . "identity" }}
{{- $labels := list "cluster, node" .identity | compact | join ", " }}
{{- $held := printf "group by (%s) (ALERTS{alertname=%q, alertstate=\"firing\"})" $labels .alert }}
{{- with .lastValue }}{{ $held = printf "%s\nand %s" (trim .) $held }}{{ end }}
{{- $expr = printf "%s\nor (%s\n)" $expr (printf "%s\nand on (cluster, node) node:podresources_exporter_restarting:info" $held | nindent 2) }}
{{- end }}
{{- if .aboutPod -}}
{{- $pod := "cluster, node, namespace, pod" -}}
({{ nindent 2 $expr }}
)
* on ({{ $pod }}) group_left (workload_type, workload) topk by ({{ $pod }}) (1,
  group by ({{ $pod }}, workload_type, workload) (ALERTS{alertname={{ quote .alert }}})
  or on ({{ $pod }}) pod:podresources_pod_workload:info
  or on ({{ $pod }}) group by ({{ $pod }}) ({{ nindent 4 $expr }}
  )
)
{{- else }}{{ $expr }}{{ end }}
{{- end }}

{{/*
The files in rules/ are full of Prometheus's own templates, so Helm does not render them. It fills in their ${names},
and gives each alert what the values say of it. Files with one name make one group, in the order of their own names.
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

{{- $byGroup := dict }}
{{- range $path, $_ := .Files.Glob "rules/*.yaml" }}
{{- $text := $.Files.Get $path }}
{{- range $name, $value := $names }}{{ $text = replace (printf "${%s}" $name) $value $text }}{{ end }}
{{- $group := fromYaml $text }}
{{- with $group.Error }}{{ fail (printf "%s: %s" $path .) }}{{ end }}
{{- $rules := get $byGroup $group.name | default list }}
{{- range $rule := $group.rules }}
{{- if not $rule.alert }}
{{- $rules = append $rules $rule }}
{{- else }}
{{- /* Values that were saved with an older chart lack the newer alerts, so those carry their own defaults. */}}
{{- $alert := mergeOverwrite (dict "enabled" true) ($rule.defaults | default dict) (get $values.alerts $rule.alert | default dict) }}
{{- $rule = set (omit $rule "defaults" "identity" "lastValue" "aboutPod") "expr" (include "exporter.alertExpr" $rule) }}
{{- if $alert.enabled }}
{{- $_ := set $rule "labels" (merge (dict "severity" $alert.severity) $values.alertLabels) }}
{{- $_ := set $rule.annotations "runbook_url" (printf "%s#%s" $values.runbookURL (lower $rule.alert)) }}
{{- $rules = append $rules (merge $rule (pick $alert "for")) }}
{{- end }}
{{- end }}
{{- end }}
{{- if $rules }}{{ $_ := set $byGroup $group.name $rules }}{{ end }}
{{- end }}
{{- $groups := list }}
{{- range $name, $rules := $byGroup }}{{ $groups = append $groups (dict "name" $name "rules" $rules) }}{{ end }}
{{- dict "groups" $groups | toYaml }}
{{- end }}
