package main

import "github.com/grafana/grafana-foundation-sdk/go/dashboard"

// runbooksVariable holds the address of docs/alerts.md, which has an anchor for each kind of finding. The chart sets it.
const runbooksVariable = "runbooks"

// findingTitles has a title for each value of the label kind. A test holds it to the exporter's table of kinds.
func findingTitles() map[string]string {
	return map[string]string{
		"kubelet_not_starting":    "Kubelet does not start",
		"source_down":             "Source cannot be read",
		"checkpoint":              "State file is unusable",
		"state_refused":           "Kubelet will refuse a state file",
		"config_refused":          "Kubelet will not start after edit",
		"cpus_leaked":             "CPUs are lost to all pods",
		"resize":                  "Resize is held up",
		"oom_after_resize":        "OOM-killed after a resize",
		"throttled_after_resize":  "Throttled after a resize",
		"starved_after_resize":    "Starved after a resize",
		"restarting_after_resize": "Restarting after a resize",
		"evicted_after_resize":    "Evicted after a resize",
		"replacement_too_small":   "Replacement would be too small",
		"stale_limit":             "Variable has an old limit",
		"device_unavailable":      "Held device is no longer offered",
		"device_unhealthy":        "Held device is unhealthy",
		"device_lost":             "Idle device is lost",
		"device_tainted":          "Device is tainted",
		"pool_unusable":           "Device pool is unusable",
		"devices_not_advertised":  "Devices are not advertised",
		"release_stuck":           "Deleted pod still holds resources",
		"claim_not_prepared":      "Claim is not prepared",
		"drift":                   "Cgroup has drifted",
		"not_pinned":              "CPUs are not pinned",
		"cpus_disturbed":          "Exclusive CPUs are disturbed",
		"conflict":                "Held by more than one pod",
		// This one is no finding of the exporter's, but has a row among them.
		"rejected": "Pods were rejected",
	}
}

// findingProperties make a column of kinds show each one's title, as a link to its runbook.
func findingProperties() []dashboard.DynamicConfigValue {
	texts := map[string]any{}
	for kind, title := range findingTitles() {
		texts[kind] = map[string]string{"text": title}
	}
	link := map[string]any{"title": "Open its runbook", "url": "${" + runbooksVariable + ":raw}#${__value.raw}", "targetBlank": true}
	return []dashboard.DynamicConfigValue{
		{Id: "mappings", Value: []map[string]any{{"type": "value", "options": texts}}},
		{Id: "links", Value: []map[string]any{link}},
	}
}
