package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// scope is the label matchers that every selector of a dashboard gets.
type scope []string

func (s scope) apply(query string) string {
	if len(s) == 0 {
		return query
	}
	selector := regexp.MustCompile(`\{(__name__[^}]*)\}|\b(\w+:\w+:\w+|podresources_\w+|up\b)(?:\{([^}]*)\})?`)
	return selector.ReplaceAllStringFunc(query, func(match string) string {
		parts := selector.FindStringSubmatch(match)
		name, matchers := parts[2], slices.Clone(s)
		if strings.Contains(name, ":") {
			name, matchers = "", s.ofRecorded(name)
		}
		if countsWorkloads(name) {
			matchers = slices.DeleteFunc(matchers, func(matcher string) bool { return strings.HasPrefix(matcher, "pod=") })
		}
		if own := parts[1] + parts[3]; own != "" {
			matchers = append(matchers, own)
		}
		return name + "{" + strings.Join(matchers, ", ") + "}"
	})
}

// countsWorkloads reports whether a metric has no pod label, so that choosing a pod would hide it.
func countsWorkloads(metric string) bool {
	return strings.HasPrefix(metric, "podresources_workload_") || metric == "podresources_resize_disruptions_total"
}

// ofRecorded selects a recording rule's series, which are of the whole cluster. Matching their name
// against each other variable selects them only while that is All.
func (s scope) ofRecorded(name string) scope {
	matchers := scope{fmt.Sprintf("__name__=%q", name)}
	for _, matcher := range s {
		if _, variable, isMultiple := strings.Cut(matcher, "=~"); isMultiple {
			matcher = "__name__=~" + variable
		}
		matchers = append(matchers, matcher)
	}
	return matchers
}

// preferRecorded returns a recording rule's series where there are any, and else the same worked out from the exporters'.
//
// Prometheus evaluates both sides of an "or". So the raw side matches a label that no series has against a variable,
// which is empty only while the rules give nothing.
func preferRecorded(recorded, raw string) string {
	selector := regexp.MustCompile(`\b(podresources_\w+)(?:\{([^}]*)\})?`)
	raw = strings.ReplaceAll(selector.ReplaceAllString(raw, `$1{recorded="$$recorded", $2}`), ", }", "}")
	return "(" + recorded + " or " + raw + ")"
}

func recordedVariable(matchers scope) *dashboard.QueryVariableBuilder {
	// Every cluster that has the rules has this one, whatever its pods hold.
	recorded := filter{label: "__name__", metric: "cluster:podresources_source_up:count"}
	return recorded.variable(matchers).Name("recorded").Label("Recording rules").Hide(dashboard.VariableHideHideVariable)
}
