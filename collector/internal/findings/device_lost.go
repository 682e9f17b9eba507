package findings

import (
	"fmt"
	"slices"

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
	if !n.Node.Fresh || n.State.Allocatable == nil || n.Listing.Value == nil {
		return nil
	}
	for _, capacity := range n.Node.Value.Capacity {
		resource := capacity.Resource
		if !snapshot.IsDevice(resource) || n.Inventory.Resliced[resource] {
			continue
		}
		advertised := n.Node.Value.Allocatable.Of(resource)
		// The Node lags behind the kubelet, so its allocatable may still count some that are missing.
		unnamed := int(capacity.Amount - max(advertised, n.countNamedDevices(resource)))
		if unnamed <= 0 {
			continue
		}
		summary := fmt.Sprintf("The Node has a capacity of %d, and %d allocatable. ", capacity.Amount, advertised) +
			"The kubelet does not name a device that was unhealthy before the exporter started."
		finding := ofNode(resource, snapshot.Finding{
			Kind:        snapshot.KindDeviceLost,
			Resource:    resource,
			Title:       "has lost " + words.Counted(unnamed, "idle device"),
			Explanation: words.Advise(summary, checkThePlugin),
		})
		found = append(found, suspect{Finding: finding, restsOnNode: true, unnamed: unnamed, forgetMark: n.Node.Value.ForgetLostDevices})
	}
	return found
}

// countNamedDevices counts those that are known by their IDs: offered, missing or held.
func (n *node) countNamedDevices(resource string) int64 {
	offered := n.State.Allocatable.DevicesOf(resource)
	missing := n.Inventory.Missing.DevicesOf(resource)
	named := int64(len(offered) + len(missing))
	for holders := range n.Devices[resource].ByDevice() {
		device := *holders[0].Device
		if !snapshot.HasDevice(offered, device) && !snapshot.HasDevice(missing, device) {
			named++
		}
	}
	return named
}

// cannotCountLostDevices is true while the Node has a capacity of 0, as from a kubelet's start until the plugin registers.
// That lasts for good once a plugin is removed, so a new value of the annotation that forgets lost devices ends it.
func (n *node) cannotCountLostDevices(old *dated) bool {
	read := n.Node.Value
	if old.Unnamed == 0 || read == nil {
		return false
	}
	isForgotten := read.ForgetLostDevices != "" && read.ForgetLostDevices != old.ForgetMark
	return read.Capacity.Of(old.Resource) == 0 && !isForgotten
}

const checkThePlugin = "Check the device plugin's pod and the kernel's log. If a device was removed on purpose, follow the runbook of KubeletDeviceLost."

func describeLost(finding *snapshot.Finding, ids []string) {
	finding.About = firstFew(ids)
	finding.Title = "has lost " + words.Counted(len(ids), "idle device")
	finding.Explanation = words.Advise(
		"The kubelet no longer offers "+words.Names(ids)+". A device is unhealthy or gone, or its plugin is down.",
		checkThePlugin)
}

// firstFew bounds the series of one finding.
func firstFew(ids []string) []string {
	return slices.Clone(ids[:min(len(ids), words.MaxNamesInSentence)])
}
