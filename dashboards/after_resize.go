package main

import "github.com/grafana/grafana-foundation-sdk/go/units"

// The panels in this file appear on the resizes and workload dashboards.

// harmByResize leaves out a variable that is stale and harmless.
const harmByResize = `podresources_finding{kind=~"oom_after_resize|throttled_after_resize|stale_limit", severity="warning"}`

// withWorkload adds the labels of each pod's workload, where it has one.
func withWorkload(series, workloads string) string {
	return `(` + series + ` * on (node, namespace, pod) group_left (workload_type, workload) topk by (node, namespace, pod) (1, ` + workloads + `)` +
		` or ignoring (workload_type, workload) ` + series + `)`
}

// resizesByWorkload is what the rule namespace_workload:podresources_pod_resizes:sum records.
func resizesByWorkload() string {
	return `sum by (namespace, workload_type, workload) ` + withWorkload(`max without (instance) (podresources_pod_resizes_total)`, `podresources_pod_workload_info`)
}

func mostResized(query string, labels ...string) list {
	return list{
		title:   "Workloads that resize most",
		empty:   "No running pod has been resized.",
		about:   "The resizes of each workload's running pods, since their nodes' exporters started. Pods that nothing controls share a row.",
		labels:  append(labels, "workload_type", "workload"),
		columns: []column{{title: "Resizes", query: query}},
		sortBy:  "Resizes",
	}
}

func hurtByResize(workloads string, labels ...string) list {
	return list{
		title: "Hurt by a resize",
		empty: "No resize is known to have done harm.",
		about: "Containers that were OOM-killed or are throttled after a limit was lowered, or that were told of a higher memory limit than they have. " +
			"`kubectl podresources inspect` gives the line that puts the old size back.",
		labels:  append(labels, "workload", "pod", "container", "kind"),
		columns: []column{{query: withWorkload(harmByResize, workloads)}},
	}
}

func harmOverTime() graph {
	return graph{
		"Containers hurt", "Containers that a resize has hurt, over time.", units.Short,
		[]line{{legend: "{{kind}}", query: `count by (kind) (group by (kind, namespace, pod, container) (` + harmByResize + `))`}},
	}
}
