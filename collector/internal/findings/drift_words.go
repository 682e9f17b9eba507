package findings

import (
	"cmp"
	"fmt"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

func driftFindings(pods []snapshot.Pod) (found []snapshot.Finding) {
	for i := range pods {
		pod := &pods[i]
		for _, drift := range pod.Drift {
			found = append(found, ofPod(pod, "", driftFinding(drift, pod.Cgroup,
				"The pod's own cgroup has a %s of %s, below the %s that the pod should get.",
				"Find what else changes this cgroup, or a resize that was left half done. Recreating the pod resets it.")))
		}
		for j := range pod.Containers {
			container := &pod.Containers[j]
			for _, drift := range container.Drift {
				found = append(found, ofPod(pod, container.Name, driftFinding(drift, container.Cgroup,
					"The kernel has a %s of %s, where the kubelet set %s.",
					"Find what else changes this cgroup, such as a person, an NRI plugin or a tuning agent. Restarting the container resets it.")))
			}
		}
	}
	return found
}

// driftFinding takes a format for the setting, the kernel's value and the expected one.
func driftFinding(drift snapshot.Drift, kernel *snapshot.Cgroup, summaryFormat, nextStep string) snapshot.Finding {
	setting := words.Setting(drift.Setting)
	if drift.Setting == snapshot.SettingMemoryNodes {
		setting = "memory node list"
	}
	if drift.Setting == snapshot.SettingCPUSet && drift.Expected.CPUs.IsEmpty() {
		summaryFormat = "The kernel has a %s of %s, which takes in pinned CPUs, because the shared pool has %s left."
		nextStep = "Move a pod with exclusive CPUs off the node, so that the shared pool has a CPU."
	}
	summary := fmt.Sprintf(summaryFormat, setting, valueText(cmp.Or(kernel, &snapshot.Cgroup{}), drift.Setting), valueText(&drift.Expected, drift.Setting))
	return snapshot.Finding{
		Kind: snapshot.KindDrift, Severity: snapshot.Warning, About: []string{drift.Setting},
		Title: setting + " has drifted", Explanation: words.Advise(summary, nextStep), Since: drift.Since, Confirmed: drift.Confirmed,
	}
}

func valueText(cgroup *snapshot.Cgroup, setting string) string {
	for _, field := range limitFields() {
		if field.String() == setting {
			return words.Amount(field, cgroup.Limits[field])
		}
	}
	if setting == snapshot.SettingMemoryNodes {
		return words.CPUs(cgroup.MemoryNodes)
	}
	return words.CPUs(cgroup.CPUs)
}
