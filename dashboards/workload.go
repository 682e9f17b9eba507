package main

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func workload() board {
	// No one metric names every pod: a pod may ask for devices alone, or be known only for its rejection.
	const namesAPod = `{__name__=~"podresources_(container_((allocated|desired)_requests|devices|dra_device_info)|` +
		`pod_((allocated|desired)_requests|exclusive_cpus|resize_state|rejected_timestamp_seconds)|finding)", resource!="memory"}`
	return board{
		name: "workload", title: "Workload", about: "What size are these pods meant to be, what size are they, and what do they hold?",
		filters: []filter{
			{label: "namespace", title: "Namespace", metric: namesAPod},
			{label: "pod", title: "Pod", metric: namesAPod, multiple: true},
		},
		rows: []row{
			{8, []panel{sizes("CPU", "cpu", units.Short)}},
			{8, []panel{sizes("Memory", "memory", units.BytesIEC)}},
			{8, []panel{
				requestsOverTime("CPU requests", "cpu", units.Short),
				requestsOverTime("Memory requests", "memory", units.BytesIEC),
			}},
			{6, []panel{list{
				title: "Findings", about: "What needs a person, worst first. Each links to its runbook.", empty: "No exporter that answers has a finding about these pods.",
				labels: []string{"kind", "pod", "node", "container", "subject"}, columns: []column{{title: severityTitle, query: bySeverity(`podresources_finding`)}}, sortBy: severityTitle,
			}}},
			{6, []panel{hurtByResize()}},
			{6, []panel{resizeCosts("What resizes cost each workload of this namespace", countedByExporters)}},
			{6, []panel{harmOverTime()}},
		},
		folded: []section{
			{"Workloads", []row{{8, []panel{list{
				title: "Workloads", about: "What controls each pod, and the field manager that last asked to resize it.", empty: "Nothing controls these pods.",
				labels: []string{"pod", "node", "workload_type", "workload", "manager"},
				columns: []column{{query: `podresources_pod_workload_info * on (job, instance, pod, uid) group_left (manager) podresources_pod_resize_requester_info` +
					` or ignoring (manager) podresources_pod_workload_info`}},
			}}}}},
			{"Resizes and rejections", []row{{6, []panel{openResizes("pod", "node")}}, {5, []panel{headroom("pod", "node")}}, {5, []panel{rejections("pod", "node")}}}},
			{"Devices, CPUs and memory", holdingRows("pod", "node")},
			{"Drift and unavailable devices", []row{{5, []panel{drift("pod", "node")}}, {5, []panel{unavailableDevices("pod", "node")}}}},
		},
	}
}

// stage selects requests, limits or both at one stage, of containers and of pods that have their own.
func stage(name, kinds, resource string) string {
	return fmt.Sprintf(`{__name__=~"podresources_(container|pod)_%s_(%s)", resource=%q}`, name, kinds, resource)
}

func sizes(title, resource, unit string) list {
	const withSetting = `label_replace(%s, "setting", "$1", "__name__", ".+_(request|limit)s")`
	var columns []column
	for _, name := range []string{"desired", "allocated", "actuated", "actual"} {
		columns = append(columns, column{strings.ToUpper(name[:1]) + name[1:], unit, fmt.Sprintf(withSetting, stage(name, "requests|limits", resource))})
	}
	columns = append(columns, column{"Before resize", unit, fmt.Sprintf(withSetting, stage("previous", "requests|limits", resource))})
	return list{
		title: title + " at each stage",
		about: "From the spec, through what the kubelet accepted and handed to the runtime, to the status. " +
			"No container means the pod's own size. With compact sizes, a pod with no open resize shows allocated alone, or desired where that is unknown. " +
			"The last column shows for an hour after a resize.",
		empty:  "No sizes are exported for these pods. With resizing sizes, that means that none has an open resize.",
		labels: []string{"pod", "container", "setting"}, columns: columns,
	}
}

func requestsOverTime(title, resource, unit string) graph {
	requests := func(name string) string { return `max by (pod, container) (` + stage(name, "requests", resource) + `)` }
	desired, allocated := requests("desired"), requests("allocated")
	return graph{
		title, "What the kubelet has set aside, and what the spec asks for while that differs or is all that is known.", unit,
		[]line{
			{legend: "{{pod}} {{container}}", query: allocated},
			{legend: "{{pod}} {{container}} desired", query: desired + ` unless ` + desired + ` == ` + allocated},
		},
	}
}
