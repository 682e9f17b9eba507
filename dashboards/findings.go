package main

import "github.com/grafana/grafana-foundation-sdk/go/units"

// The panels in this file appear on several dashboards. Each takes the labels that the dashboard has not fixed.

const (
	blockedResizes   = `podresources_pod_resize_state{state=~"deferred|infeasible|error"}`
	anyDrift         = `podresources_container_cgroup_drift or podresources_pod_cgroup_drift`
	recentlyRejected = `max_over_time(podresources_pod_rejected_timestamp_seconds[1h]) > time() - 3600`
)

func findingTallies() row {
	return row{3, []panel{
		statPanel{
			"Blocked resizes", "Pods whose resize is deferred, infeasible or failing.",
			`count(group by (namespace, pod) (` + blockedResizes + `))`, "orange",
		},
		statPanel{
			"Unavailable devices", "Devices that a pod holds and that the kubelet no longer offers.",
			`count(group by (node, resource, device_id) (podresources_container_device_unavailable))`, "red",
		},
		statPanel{
			"Drifted pods", "Pods for which the kernel enforces something other than what the kubelet set.",
			`count(group by (namespace, pod) (` + anyDrift + `))`, "orange",
		},
		statPanel{
			"Conflicts", "Devices and exclusive CPUs that two pods hold at once.",
			`sum(max by (node, resource) (podresources_assignment_conflicts))`, "red",
		},
		statPanel{
			"Rejected in the last hour", "Pods that a kubelet refused at admission.",
			`count(group by (namespace, pod, uid) (` + recentlyRejected + `))`, "orange",
		},
		statPanel{
			"Sources down", "Inputs that an exporter cannot read. While one is down, the other counts can be too low.",
			`sum(1 - max by (node, source) (podresources_source_up))`, "red",
		},
	}}
}

func openResizes(labels ...string) list {
	return list{
		title:  "Open resizes",
		about:  "Each state of each open resize, with its cause. A pod can be in two states at once.",
		labels: append(labels, "state", "cause"),
		columns: []column{{"In this state for", units.Seconds, `(time() - podresources_pod_resize_state_since_timestamp_seconds)` +
			` * ignoring (cause) group_right () podresources_pod_resize_cause_info` +
			` or ignoring (cause) (time() - podresources_pod_resize_state_since_timestamp_seconds)`}},
		sortBy: "In this state for",
	}
}

func drift(labels ...string) list {
	return list{
		title:   "Cgroup drift",
		about:   "Settings on which the kernel has disagreed with the kubelet for 30s. No container means the pod's own cgroup.",
		labels:  append(labels, "container", "setting"),
		columns: []column{{query: anyDrift}},
	}
}

func unavailableDevices(labels ...string) list {
	return list{
		title:   "Unavailable devices in use",
		about:   "Held devices that have not been allocatable for 60s: they are unhealthy, or their plugin is gone.",
		labels:  append(labels, "container", "resource", "device_id"),
		columns: []column{{query: `podresources_container_device_unavailable`}},
	}
}

func conflicts(labels ...string) list {
	return list{
		title:   "Assignment conflicts",
		about:   "Devices or exclusive CPUs that two unfinished pods have both held for 60s.",
		labels:  append(labels, "resource"),
		columns: []column{{title: "Held twice", query: `podresources_assignment_conflicts`}},
	}
}

func rejections(labels ...string) list {
	return list{
		title:   "Recent rejections",
		about:   "Pods that the kubelet refused at admission in the last hour, also where they have since been deleted.",
		labels:  append(labels, "reason"),
		columns: []column{{"When", units.DateTimeFromNow, `1000 * (` + recentlyRejected + `)`}},
		sortBy:  "When",
	}
}
