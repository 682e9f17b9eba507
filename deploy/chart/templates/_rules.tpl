{{/* Prometheus 2 takes no duration where it expects a number. The schema allows one number and one unit. */}}
{{- define "exporter.seconds" -}}
{{ mul (regexFind "^[0-9]+" . | atoi) (get (dict "s" 1 "m" 60 "h" 3600) (regexFind "[smh]$" .)) }}
{{- end }}

{{/* Takes a row of rules/findings.yaml and the selector, and gives the keys that any other alert spells out. */}}
{{- define "exporter.findingRule" -}}
{{- $row := first . }}
{{- $labelsOf := dict "node" "" "pod" "namespace, pod" "container" "namespace, pod, container" }}
{{- if not (hasKey $labelsOf $row.about) }}{{ fail (printf "%s: about must be node, pod or container" $row.alert) }}{{ end }}
{{- $identity := list (get $labelsOf $row.about) $row.subjectLabel | compact | join ", " }}
{{- $findings := list (last .) (printf "kind=%q" $row.kind) $row.match | compact | join ", " | printf "podresources_finding{%s}" }}
{{- with $row.alsoWhile }}{{ $findings = printf "(%s or %s)" $findings . }}{{ end }}
{{- with $row.silencedBy }}
{{- $same := list "cluster, node" $row.silencedOn | compact | join ", " }}
{{- $findings = printf "%s\nunless on (%s) podresources_finding{%s, %s}" $findings $same (last $) . }}
{{- end }}
{{- with $row.subjectLabel }}{{ $findings = printf "label_replace(%s,\n  %q, \"$1\", \"subject\", \"(.*)\"\n)" (nindent 2 $findings) . }}{{ end }}
{{- $expr := printf "group by (%s) (%s\n)" (list "cluster, node" $identity | compact | join ", ") (nindent 2 $findings) }}
{{- dict "expr" $expr "identity" $identity "aboutPod" (ne $row.about "node") | toYaml }}
{{- end }}

{{/*
Takes a rule, and gives its expression what these keys of ours ask for.

identity lists the labels, besides cluster and node, that tell one of its alerts from another. Each goes on firing while
its node's exporter restarts or its kubelet is down. Its value is then that of lastValue, or 0 once that has none.

readsHoldings keeps it firing for two minutes more, since a kubelet that has just started lists too little.

aboutPod adds the pod's workload. An alert that is under way keeps the one that it has, since labels are its identity.
*/}}
{{- define "exporter.alertExpr" -}}
{{- $expr := trim .expr }}
{{- if hasKey . "identity" }}
{{- $labels := list "cluster, node" .identity | compact | join ", " }}
{{- $held := printf "group by (%s) (ALERTS{alertname=%q, alertstate=\"firing\"})" $labels .alert }}
{{- with .lastValue }}{{ $held = printf "(%s\n)" (printf "%s\nand %s\nor 0 * %[2]s" (trim .) $held | nindent 2) }}{{ end }}
{{- $down := "node:podresources_kubelet_down:info" }}
{{- if .readsHoldings }}{{ $down = printf "last_over_time(%s[2m])" $down }}{{ end }}
{{- $held = printf "%s\nand on (cluster, node) (node:podresources_exporter_restarting:info or %s)" $held $down }}
{{- $expr = printf "%s\nor (%s\n)" $expr (nindent 2 $held) }}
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
  "forgetLostDevicesOn" ($values.forgetLostDevicesOn | join "|" | replace "." "[.]")
  "rejectionWindow" (include "exporter.seconds" $values.rejectionWindow)
}}
{{- range $state, $after := $values.resizeStuckAfter }}
{{- $_ := set $names $state (include "exporter.seconds" $after) }}
{{- end }}

{{- $byGroup := dict }}
{{- $unknown := deepCopy $values.alerts }}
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
{{- $_ := unset $unknown $rule.alert }}
{{- $alert := mergeOverwrite (dict "enabled" true) ($rule.defaults | default dict) (get $values.alerts $rule.alert | default dict) }}
{{- if $rule.kind }}{{ $rule = merge $rule (include "exporter.findingRule" (list $rule $names.selector) | fromYaml) }}{{ end }}
{{- $rule = set (pick $rule "alert" "annotations") "expr" (include "exporter.alertExpr" $rule) }}
{{- if $alert.enabled }}
{{- $_ := set $rule "labels" (merge (dict "severity" $alert.severity) $values.alertLabels) }}
{{- $_ := set $rule.annotations "runbook_url" (printf "%s#%s" $values.runbookURL (lower $rule.alert)) }}
{{- $rules = append $rules (merge $rule (pick $alert "for")) }}
{{- end }}
{{- end }}
{{- end }}
{{- if $rules }}{{ $_ := set $byGroup $group.name $rules }}{{ end }}
{{- end }}
{{- range $name, $_ := $unknown }}
{{- fail (printf "prometheus.rules.alerts.%s: there is no such alert; docs/alerts.md lists them" $name) }}
{{- end }}
{{- $groups := list }}
{{- range $name, $rules := $byGroup }}{{ $groups = append $groups (dict "name" $name "rules" $rules) }}{{ end }}
{{- dict "groups" $groups | toYaml }}
{{- end }}
