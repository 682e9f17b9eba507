package main

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

// The panels in this file appear on several dashboards. Each takes the labels that the dashboard has not fixed.

const (
	blockedResizes   = `podresources_pod_resize_state{state=~"deferred|infeasible|error"}`
	anyDrift         = `podresources_container_cgroup_drift or podresources_pod_cgroup_drift`
	recentlyRejected = `max_over_time(podresources_pod_rejected_timestamp_seconds[1h]) > time() - 3600`
)

// exportersDown has only the jobs that have had an exporter, since Job's All is every job there is. One live target of a
// node is enough, and a target with no node counts by its instance.
const exportersDown = `(max by (job, node) (label_replace(label_join(up, "node", ";", "node", "instance"), "node", "$1$2", "node", "([^;]+);.*|;(.*)")) == 0` +
	` and on (job) group by (job) (last_over_time(podresources_source_up{source="podresources"}[1h])))`

func findingCounts() []panel {
	return []panel{
		statPanel{
			"Critical findings", "Conflicts, kubelets that do not start, and state files that will keep one from starting.",
			`count(max without (instance) (podresources_finding{severity="critical"}))`, "red",
		},
		statPanel{"Warning findings", "Every other finding that needs a person.", `count(max without (instance) (podresources_finding{severity="warning"}))`, "orange"},
		statPanel{
			"Blocked resizes", "Pods whose resize is deferred, infeasible or failing.",
			`count(group by (namespace, pod) (` + blockedResizes + `))`, "orange",
		},
		statPanel{
			"Pods rejected in 1h", "Pods that a kubelet refused at admission.",
			`count(group by (namespace, pod, uid) (` + recentlyRejected + `))`, "orange",
		},
		statPanel{
			"Sources down", "Inputs that an exporter cannot read. While one is down, the other counts can be too low.",
			`sum(1 - max by (node, source) (podresources_source_up))`, "red",
		},
		statPanel{"Exporters down", "Exporters that Prometheus cannot scrape. Nothing is known of their nodes.", `count` + exportersDown, "red"},
	}
}

// bySeverity gives some findings their severity as 3, 2 or 1.
func bySeverity(findings string) string {
	var ranks []string
	for i, severity := range []string{"critical", "warning", "info"} {
		ranks = append(ranks, fmt.Sprintf(`label_replace(vector(%d), "severity", %q, "", "")`, 3-i, severity))
	}
	return findings + ` * on (severity) group_left () (` + strings.Join(ranks, " or ") + `)`
}

// findings also has the pods that were rejected, as one row of the lowest severity for each node, namespace and reason.
func findings(labels ...string) list {
	const rejected = `label_replace(label_replace(group by (node, namespace, reason) (` + recentlyRejected + `), "kind", "rejected", "", ""), "subject", "$1", "reason", "(.*)")`
	return list{
		title: "Findings", about: "What needs a person, worst first. Each links to its runbook, and `kubectl podresources inspect` gives the cause and the next step.",
		empty:   "No exporter that answers has a finding.",
		labels:  append([]string{"kind"}, append(labels, "subject")...),
		columns: []column{{title: severityTitle, query: fmt.Sprintf(`topk(%d, %s) or %s`, maxRows, bySeverity(`podresources_finding`), rejected)}},
		sortBy:  severityTitle,
	}
}

func silentExporters() list {
	return list{
		title: "Exporters that do not answer", about: "Prometheus cannot scrape these, so their nodes have no findings above.",
		empty: "Prometheus can scrape every exporter that it knows of.", labels: []string{"node"}, columns: []column{{query: exportersDown}},
	}
}

func blindSpots() list {
	return list{
		title: "Blind spots", about: "What some exporters cannot see at all, and containers that drift cannot judge. `kubectl podresources findings` says why.",
		empty:  "No exporter that answers has a blind spot.",
		labels: []string{"what"},
		columns: []column{{title: "Nodes", query: `count by (what) (group by (what, node) (` +
			`label_replace(podresources_feature_available == 0, "what", "$1", "feature", "(.*)")` +
			` or label_replace(podresources_containers_unchecked, "what", "drift of $1 containers", "reason", "(.*)")))`}},
	}
}

func headroom(labels ...string) list {
	return list{
		title: "What would fit", about: "For each deferred resize: the largest total request that the kubelet would admit now, and what the node lacks, in cores or bytes.",
		empty:  "No resize is waiting for room.",
		labels: append(labels, "resource"),
		columns: []column{
			{"Would fit", units.SiShort, `podresources_pod_resize_headroom`},
			{"Lacks", units.SiShort, `podresources_pod_resize_shortfall`},
		},
	}
}

func openResizes(labels ...string) list {
	const age = `(time() - podresources_pod_resize_state_since_timestamp_seconds)`
	return list{
		title:   "Open resizes",
		empty:   "No resize is open.",
		about:   "Each state of each open resize, with its cause. A pod can be in two states at once.",
		labels:  append(labels, "state", "cause"),
		columns: []column{{"In this state for", units.Seconds, age + ` * ignoring (cause) group_right () podresources_pod_resize_cause_info or ignoring (cause) ` + age}},
		sortBy:  "In this state for",
	}
}

func drift(labels ...string) list {
	return list{
		title:   "Cgroup drift",
		empty:   "No cgroup that was checked has drifted.",
		about:   "Settings on which the kernel has disagreed with the kubelet for 30s. No container means the pod's own cgroup.",
		labels:  append(labels, "container", "setting"),
		columns: []column{{query: anyDrift}},
	}
}

func unavailableDevices(labels ...string) list {
	return list{
		title:   "Unavailable devices in use",
		empty:   "Every held device is on offer.",
		about:   "Held devices that have not been allocatable for 60s: they are unhealthy, or their plugin is gone.",
		labels:  append(labels, "container", "resource", "device_id"),
		columns: []column{{query: `podresources_container_device_unavailable`}},
	}
}

func conflicts(labels ...string) list {
	return list{
		title:   "Assignment conflicts",
		empty:   "Nothing is held twice.",
		about:   "Devices or exclusive CPUs that two unfinished pods have both held for 60s.",
		labels:  append(labels, "resource"),
		columns: []column{{title: "Held twice", query: `podresources_assignment_conflicts`}},
	}
}

func rejections(labels ...string) list {
	return list{
		title:   "Recent rejections",
		empty:   "No pod was rejected in the last hour.",
		about:   "Pods that the kubelet refused at admission in the last hour, also where they have since been deleted.",
		labels:  append(labels, "reason"),
		columns: []column{{"When", units.DateTimeFromNow, `1000 * (` + recentlyRejected + `)`}},
		sortBy:  "When",
	}
}
