package findings

import (
	"fmt"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

func podsAreCurrent(n *node) bool { return n.Pods.Fresh }

// findUnhealthyDevices makes a finding of each device that a pod's status calls unhealthy.
func findUnhealthyDevices(n *node, suspect suspectFunc) (found []snapshot.Finding) {
	for i := range n.State.Pods {
		pod := &n.State.Pods[i]
		for j := range pod.Containers {
			container := &pod.Containers[j]
			for _, device := range container.Unhealthy {
				held := key{pod.NodeUID + "/" + container.Name, device.Resource, device.ID}
				found = append(found, suspected(suspect, held, ofPod(pod, container.Name, unhealthyFinding(device)))...)
			}
		}
	}
	return found
}

func unhealthyFinding(device snapshot.UnhealthyDevice) snapshot.Finding {
	reporter := "device plugin"
	if snapshot.IsClaim(device.Resource) {
		reporter = "DRA driver"
	}
	summary := fmt.Sprintf("The %s reports %s (%s) as unhealthy.", reporter, words.Clip(device.ID, words.MaxNameRunes), words.Clip(device.Resource, words.MaxNameRunes))
	if device.Message != "" {
		summary += " It says: " + device.Message
	}
	return snapshot.Finding{
		Kind: snapshot.KindDeviceUnhealthy, Severity: snapshot.Warning, About: []string{device.ID}, Title: "holds an unhealthy device",
		Explanation: words.Advise(summary, "Recreate the pod so that it gets another device, since a restart of its container keeps this one. Then read the log of the "+reporter+"."),
	}
}
