package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func resizes() board {
	return board{
		name: "resizes", title: "Resizes", about: "Which resizes are stuck, since when and why, and which did harm?", usesRules: true,
		rows: []row{
			{3, []panel{
				podsIn("Deferred", "The node has no room now; the kubelet tries again.", "deferred", "orange"),
				podsIn("Infeasible", "The kubelet refused, and does not try again.", "infeasible", "red"),
				podsIn("Error", "The kubelet accepted the size and failed to apply it.", "error", "red"),
				podsIn("Under way", "Not yet answered, or accepted and not yet applied.", "proposed|in_progress", "blue"),
				containersWith("OOM-killed after", "Containers that were killed within an hour of a lower memory limit.", "oom_after_resize"),
				containersWith("Throttled after", "Containers that are throttled since their CPU limit was lowered.", "throttled_after_resize"),
			}},
			{8, []panel{openResizes("namespace", "pod", "node")}},
			{5, []panel{headroom("namespace", "pod", "node")}},
			{6, []panel{hurtByResize(preferRecorded(`pod:podresources_pod_workload:info`, `podresources_pod_workload_info`), "namespace")}},
			{8, []panel{mostResized(preferRecorded(`namespace_workload:podresources_pod_resizes:sum`, resizesByWorkload()), "namespace"), harmOverTime()}},
			{8, []panel{
				graph{
					"Pods by state", "Open resizes over time. A pod in two states counts in both.", units.Short,
					[]line{{legend: "{{state}}", query: preferRecorded(
						`sum by (state) (cluster_state:podresources_pod_resize_state:sum)`, `sum by (state) (podresources_pod_resize_state)`)}},
				},
				graph{
					"Resizes by outcome", "Completed at a new size, reverted to the old one, or abandoned because the pod ended.", units.CountsPerMinute,
					[]line{{legend: "{{outcome}}", query: `60 * ` + preferRecorded(
						`sum by (outcome) (cluster_outcome:podresources_resizes:rate5m)`, `sum by (outcome) (rate(podresources_resizes_total[$__rate_interval]))`)}},
				},
				graph{
					"Time to complete", "From the request until the new size holds. Each dot is one resize, and leads to its trace.", units.Seconds,
					[]line{
						{legend: "mean", query: completionRate("sum") + " / " + completionRate("count")},
						{legend: "99th percentile", query: completionQuantile(0.99) + forExemplars, exemplars: true},
					},
				},
			}},
		},
	}
}

func podsIn(title, about, states, color string) statPanel {
	return statPanel{title, about, fmt.Sprintf(`count(group by (namespace, pod) (podresources_pod_resize_state{state=~%q}))`, states), color}
}

func containersWith(title, about, kind string) statPanel {
	return statPanel{title, about, fmt.Sprintf(`count(group by (namespace, pod, container) (podresources_finding{kind=%q}))`, kind), "red"}
}

// forExemplars adds no series. Grafana looks for exemplars in the series that a query names, and recorded ones have none.
// It selects the exporters' own only while preferRecorded does not.
const forExemplars = ` or count(rate(podresources_resize_duration_seconds_bucket{outcome="completed", recorded!="$recorded"}[$__rate_interval] @ end())) < 0`

func completionRate(of string) string {
	return `sum(rate(podresources_resize_duration_seconds_` + of + `{outcome="completed"}[$__rate_interval]))`
}

func completionQuantile(quantile float64) string {
	return fmt.Sprintf(`histogram_quantile(%g, %s)`, quantile, preferRecorded(
		`sum by (le) (cluster_outcome_le:podresources_resize_duration_seconds_bucket:rate5m{outcome="completed"})`,
		`sum by (le) (rate(podresources_resize_duration_seconds_bucket{outcome="completed"}[$__rate_interval]))`))
}
