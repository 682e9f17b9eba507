package findings

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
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

// LostDevicesOfNode finds those that were gone before the exporter started. The Node's capacity still counts them.
func (n *node) LostDevicesOfNode() (found []suspect) {
	if n.Node.Value == nil || n.State.Allocatable == nil || n.Listing.Value == nil {
		return nil
	}
	for _, capacity := range n.Node.Value.Capacity {
		resource := capacity.Resource
		if !snapshot.IsDevice(resource) || n.Inventory.Resliced[resource] {
			continue
		}
		offered, advertised := n.State.Allocatable.DevicesOf(resource), n.Node.Value.Allocatable.Of(resource)
		// Each device that is known by its ID has a finding of its own, held or not.
		missing := n.Inventory.Missing.DevicesOf(resource)
		named := int64(len(offered) + len(missing))
		for holders := range n.Devices[resource].ByDevice() {
			if device := *holders[0].Device; !polldata.HasDevice(offered, device) && !polldata.HasDevice(missing, device) {
				named++
			}
		}
		// The Node lags behind the kubelet, so its allocatable may still count some that are missing.
		unknown := capacity.Amount - max(advertised, named)
		if unknown <= 0 {
			continue
		}
		// A kubelet that starts gives the Node a capacity of 0 until the plugin has registered again.
		hasNoCapacity := func(later *node) bool { return later.Node.Value != nil && later.Node.Value.Capacity.Of(resource) == 0 }
		found = append(found, suspect{readAt: n.Node.Value.ReadAt, cannotTell: hasNoCapacity, evidence: evidence{unnamed: int(unknown)}, Finding: ofNode(resource, snapshot.Finding{
			Kind: snapshot.KindDeviceLost, Resource: resource, Title: "has lost " + words.Counted(int(unknown), "idle device"),
			Explanation: words.Advise(
				fmt.Sprintf("The Node has a capacity of %d, and %d allocatable. The kubelet does not name a device that was unhealthy before the exporter started.", capacity.Amount, advertised),
				checkThePlugin),
		})})
	}
	return found
}

const checkThePlugin = "Check the device plugin's pod and the kernel's log. If a device was removed on purpose, follow the runbook of KubeletDeviceLost."

func describeLost(finding *snapshot.Finding, ids []string) {
	finding.About, finding.Title = firstFew(ids), "has lost "+words.Counted(len(ids), "idle device")
	finding.Explanation = words.Advise(
		"The kubelet no longer offers "+words.FirstOf(ids, words.MaxNamesInSentence, words.Itself)+". A device is unhealthy or gone, or its plugin is down.",
		checkThePlugin)
}

// firstFew bounds the series of one finding.
func firstFew(ids []string) []string {
	return slices.Clone(ids[:min(len(ids), words.MaxNamesInSentence)])
}
