package findings

import (
	"fmt"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// UnhealthyDevices finds each device that a pod's status calls unhealthy.
func (n *node) UnhealthyDevices() (found []suspect) {
	for pod, container := range snapshot.EachContainer(n.State.Pods) {
		for _, device := range container.Unhealthy {
			found = append(found, suspect{Finding: ofPod(pod, container.Name, unhealthyFinding(device))})
		}
	}
	return found
}

func unhealthyFinding(device snapshot.UnhealthyDevice) snapshot.Finding {
	reporter := "device plugin"
	if snapshot.IsClaim(device.Resource) {
		reporter = "DRA driver"
	}
	summary := fmt.Sprintf("The %s reports %s (%s) as unhealthy.", reporter, words.Name(device.ID), words.Name(device.Resource))
	if device.Message != "" {
		summary += " It says: " + device.Message
	}
	return snapshot.Finding{
		Kind: snapshot.KindDeviceUnhealthy, Resource: device.Resource, About: []string{device.ID}, Title: "holds an unhealthy device",
		Explanation: words.Advise(summary, "Recreate the pod so that it gets another device, since a restart of its container keeps this one. Then read the log of the "+reporter+"."),
	}
}
