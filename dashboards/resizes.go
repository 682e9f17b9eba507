package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func resizes() board {
	completionBuckets := preferRecorded(
		`sum by (le) (cluster_outcome_le:podresources_resize_duration_seconds_bucket:rate5m{outcome="completed"})`,
		`sum by (le) (rate(podresources_resize_duration_seconds_bucket{outcome="completed"}[$__rate_interval]))`)
	return board{
		name: "resizes", title: "Resizes", about: "Which resizes are stuck, since when and why, and which did harm?", usesRules: true,
		rows: []row{
			{3, []panel{
				podsIn("Deferred resizes", "The node has no room now; the kubelet tries again.", "deferred", "orange"),
				podsIn("Infeasible resizes", "The kubelet refused, and does not try again.", "infeasible", "red"),
				podsIn("Failing resizes", "The kubelet accepted the size and failed to apply it.", "error", "red"),
				podsIn("Resizes under way", "Not yet answered, or accepted and not yet applied.", "proposed|in_progress", "blue"),
				podsHurt("Pods OOM-killed", "Pods with a container that was killed after its memory limit was lowered.", []string{"oom_after_resize"}),
				podsHurt("Pods hurt in any way", "Pods with any finding of harm from a resize, kills included.", harmKinds()),
			}},
			{8, []panel{openResizes("namespace", "pod", "node")}},
			{5, []panel{headroom("namespace", "pod", "node")}},
			{6, []panel{hurtByResize("namespace")}},
			{8, []panel{resizeCosts("What each workload's resizes cost", countedByRules, "namespace")}},
			{6, []panel{harmOverTime()}},
			{8, []panel{
				graph{
					"Open resizes by state", "Open resizes over time. A pod in two states counts in both.", units.Short,
					[]line{{legend: "{{state}}", query: preferRecorded(
						`sum by (state) (cluster_state:podresources_pod_resize_state:sum)`, `sum by (state) (podresources_pod_resize_state)`)}},
				},
				graph{
					"Resizes ended, by outcome", "Completed at a new size, reverted to the old one, or abandoned because the pod ended.", units.CountsPerMinute,
					[]line{{legend: "{{outcome}}", query: `60 * ` + preferRecorded(
						`sum by (outcome) (cluster_outcome:podresources_resizes:rate5m)`, `sum by (outcome) (rate(podresources_resizes_total[$__rate_interval]))`)}},
				},
				graph{
					"Time to complete a resize", "From the request until the new size holds. Each dot is one resize, and leads to its trace.", units.Seconds,
					[]line{
						{legend: "mean", query: completionRate("sum") + " / " + completionRate("count")},
						{legend: "99th percentile", query: `histogram_quantile(0.99, ` + completionBuckets + `)` + forExemplars, exemplars: true},
					},
				},
			}},
		},
	}
}

func podsIn(title, about, states, color string) statPanel {
	return statPanel{title, about, fmt.Sprintf(`count(group by (namespace, pod) (podresources_pod_resize_state{state=~%q}))`, states), color}
}

func podsHurt(title, about string, kinds []string) statPanel {
	return statPanel{title, about, `count(group by (namespace, pod) (` + harmOf("podresources_finding", kinds) + `))`, "red"}
}

// forExemplars adds no series. Grafana looks for exemplars in the series that a query names, and recorded ones have none.
// It selects the exporters' own only while preferRecorded does not.
const forExemplars = ` or count(rate(podresources_resize_duration_seconds_bucket{outcome="completed", recorded!="$recorded"}[$__rate_interval] @ end())) < 0`

func completionRate(of string) string {
	return `sum(rate(podresources_resize_duration_seconds_` + of + `{outcome="completed"}[$__rate_interval]))`
}
