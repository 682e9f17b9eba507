package findings

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

// LostDevices finds the devices that nobody holds, and that the kubelet has offered and no longer does.
func (n *node) LostDevices() (found []suspect) {
	for _, group := range n.Inventory.Missing.Devices {
		lost := suspect{Finding: snapshot.Finding{Kind: snapshot.KindDeviceLost, Subject: group.Resource, Resource: group.Resource}, describe: describeLost}
		for _, device := range group.Devices {
			if !n.Devices[group.Resource].Has(device.ID) {
				lost.parts = append(lost.parts, device.ID)
			}
		}
		if lost.parts != nil {
			found = append(found, lost)
		}
	}
	return found
}

func describeLost(finding *snapshot.Finding, ids []string) {
	finding.About, finding.Title = firstFew(ids), "has lost "+words.Counted(len(ids), "idle device")
	finding.Explanation = words.Advise(
		"The kubelet no longer offers "+words.FirstOf(ids, words.MaxNamesInSentence, words.Itself)+". A device is unhealthy or gone, or its plugin is down.",
		"Check the device plugin's pod and the kernel's log. If this was done on purpose, delete this node's exporter pod, and its successor will not know of it.")
}

// firstFew bounds the series of one finding.
func firstFew(ids []string) []string {
	return slices.Clone(ids[:min(len(ids), words.MaxNamesInSentence)])
}
