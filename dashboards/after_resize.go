package main

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

// The panels in this file appear on the resizes and workload dashboards.

func harmKinds() []string {
	return []string{
		"oom_after_resize", "throttled_after_resize", "starved_after_resize", "restarting_after_resize", "evicted_after_resize",
		"replacement_too_small", "stale_limit",
	}
}

// harmOf selects findings of some kinds, but not a variable that is stale and harmless.
func harmOf(metric string, kinds []string) string {
	return fmt.Sprintf(`%s{kind=~%q, severity="warning"}`, metric, strings.Join(kinds, "|"))
}

// workloadCount gives the query for one of the exporter's counters, summed by workload.
type workloadCount func(counter, matchers string) string

// countedByExporters takes the counters as they stand. A rate would miss a first resize that ends between two scrapes.
func countedByExporters(counter, matchers string) string {
	return fmt.Sprintf(`sum by (namespace, workload_type, workload) (max without (instance) (podresources_%s_total{%s}))`, counter, matchers)
}

func countedByRules(counter, matchers string) string {
	recorded := fmt.Sprintf(`sum by (namespace, workload_type, workload) (namespace_workload:podresources_%s:sum{%s})`, counter, matchers)
	return preferRecorded(recorded, countedByExporters(counter, matchers))
}

func resizeCosts(title string, count workloadCount, labels ...string) list {
	all := count("workload_resizes", "")
	inPlace := count("workload_resizes_in_place", "")
	harmful := count("workload_resizes_harmful", "")
	columns := []column{
		{title: "Resizes", query: all},
		{title: "In place, harmless", query: inPlace + " - " + harmful},
		{title: "In place, harmful", query: harmful},
		{title: "Restarted", query: count("resize_disruptions", `kind="restarted"`)},
		{title: "Evicted", query: count("resize_disruptions", `kind="evicted"`)},
		{title: "Preempted others", query: count("resize_disruptions", `kind="preempted"`)},
		{title: "Not applied", query: fmt.Sprintf("clamp_min(%s - %s - %s, 0)", all, inPlace, count("resize_disruptions", ""))},
	}
	for i := range columns {
		columns[i].query += fmt.Sprintf(" and topk(%d, %s)", maxRows, all)
	}
	return list{
		title: title,
		empty: "No resize was seen in the last day.",
		about: "Each figure counts resizes that have ended. A node drops a workload's counts a day after its last resize there. " +
			"Not applied is the rest: reverted, or the pod ended. One with two costs counts under both, and makes that too low. " +
			"Pods that nothing controls share a row.",
		labels:  append(labels, "workload_type", "workload"),
		columns: columns,
		sortBy:  "Resizes",
	}
}

func hurtByResize(labels ...string) list {
	return list{
		title:  "Hurt by a resize now",
		empty:  "No resize is known to be doing harm.",
		about:  "Each finding links to its runbook. `kubectl podresources inspect` gives the command that puts the old size back.",
		labels: append(labels, "workload", "pod", "container", "kind"),
		// This metric keeps the workload of a pod that has gone.
		columns: []column{{query: harmOf("podresources_root_finding_timestamp_seconds", harmKinds())}},
	}
}

func harmOverTime() graph {
	query := `count by (kind) (group by (kind, namespace, pod) (` + harmOf("podresources_finding", harmKinds()) + `))`
	return graph{
		"Pods hurt by a resize", "The pods that have each kind of harm, over time.", units.Short,
		[]line{{legend: "{{kind}}", query: query, kinds: harmKinds()}},
	}
}
