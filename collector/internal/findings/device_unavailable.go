package findings

import (
	"fmt"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// UnavailableDevices finds the held devices that the kubelet no longer offers, under their own IDs or others.
func (n *node) UnavailableDevices() (found []suspect) {
	if n.State.Allocatable == nil {
		return nil
	}
	for pod, container := range snapshot.EachContainer(n.State.Pods) {
		for _, group := range container.Holding.Devices {
			var ids []string
			offered := n.State.Allocatable.DevicesOf(group.Resource)
			for _, device := range group.Devices {
				if len(ids) < maxTimedParts && !snapshot.HasDevice(offered, device) && !n.State.IsResliced(group.Resource, device.ID) {
					ids = append(ids, device.ID)
				}
			}
			if ids != nil {
				finding := ofPod(pod, container.Name, snapshot.Finding{Kind: snapshot.KindDeviceUnavailable, Resource: group.Resource})
				found = append(found, suspect{Finding: finding, parts: ids, describe: describeUnavailable})
			}
		}
	}
	return found
}

func describeUnavailable(finding *snapshot.Finding, ids []string) {
	finding.About = firstFew(ids)
	finding.Title = "holds " + words.Counted(len(ids), "unavailable device")
	finding.Explanation = words.Advise(
		fmt.Sprintf("The kubelet no longer offers %s (%s). A device is unhealthy or gone, or its plugin is down.",
			words.Names(ids), words.Name(finding.Resource)),
		"Check the device plugin's pod and its logs. If a device has failed, recreate this pod so that it gets another.")
}
