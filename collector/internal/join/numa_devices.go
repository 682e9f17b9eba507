package join

import (
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func countDevices(counts numaCounts, allocatable snapshot.Holding, joined *polldata.Joined, in *polldata.Inputs, inventory *polldata.Inventory) {
	held := joined.Devices
	// Fresh status says of which resources the list lacks a holder.
	listed := inventory.ListIsWhole || (in.Listing.Value != nil && in.HasFreshStatus())
	for _, group := range allocatable.Devices {
		for _, device := range group.Devices {
			count := counts.of(group.Resource, device.NUMA)
			count.allocatable++
			count.free += oneIf(!held[group.Resource].Has(device.ID))
			count.assignedUnknown = !listed
		}
	}
	for _, group := range joined.State.HeldElsewhere {
		for _, device := range group.Devices {
			count := counts.of(group.Resource, device.NUMA)
			count.free--
			count.heldElsewhere++
		}
	}
	for _, group := range inventory.Missing.Devices {
		if allocatable.DevicesOf(group.Resource) != nil || inventory.Withdrawn[group.Resource] {
			for _, device := range group.Devices {
				counts.of(group.Resource, device.NUMA).assignedUnknown = !listed
			}
		}
	}
	for resource, devices := range held {
		unknown := allocatable.DevicesOf(resource) == nil && !inventory.Withdrawn[resource]
		for holders := range devices.ByDevice() {
			count := counts.of(resource, holders[0].NUMA)
			count.assigned++
			count.allocatableUnknown = unknown
		}
	}
	for _, pod := range inventory.Pods {
		if pod.Status != nil && !pod.Status.StartedAt.IsZero() {
			markUnlistedDevicesUnknown(counts, pod, in.Pods.Fresh)
		}
	}
	takeKeptDevices(counts, joined.State.Pods)
}

// takeKeptDevices counts what init containers keep as assigned. Only the kubelet knows which devices those are, so
// where it had a choice of NUMA nodes, none has a free figure.
func takeKeptDevices(counts numaCounts, pods []snapshot.Pod) {
	kept := map[string]int64{}
	for i := range pods {
		for _, resource := range pods[i].KeptByInit {
			if resource.Resource != snapshot.ResourceCPU {
				kept[resource.Resource] += resource.Count
			}
		}
	}
	for resource, amount := range kept {
		var free, largest int64
		for _, count := range counts[resource] {
			free += count.free
			largest = max(largest, count.free)
		}
		for _, count := range counts[resource] {
			if taken := min(count.free, amount); amount >= free || largest == free {
				count.free -= taken
				count.assigned += taken
			} else {
				count.freeUnknown = count.freeUnknown || taken > 0
			}
		}
	}
}

// markUnlistedDevicesUnknown handles the devices that an admitted pod has and the kubelet does not list. It never lists an
// init container's or, if it is old, a sidecar's, so those are only not free. Any other is missing from the count.
func markUnlistedDevicesUnknown(counts numaCounts, pod polldata.LivePod, statusIsFresh bool) {
	listedIndex := polldata.IndexHolders(pod.Holders)
	for i := range pod.Containers {
		container := &pod.Containers[i]
		for _, request := range container.OtherRequests {
			at := listedIndex.Of(container.Name)
			if !snapshot.IsDevice(request.Resource) || (at >= 0 && pod.Holders[at].Holding.DevicesOf(request.Resource) != nil) {
				continue
			}
			missing := statusIsFresh && !container.Init && !pod.Status.Deleting && (pod.Holders == nil || at >= 0)
			for _, count := range counts[request.Resource] {
				count.freeUnknown = true
				count.assignedUnknown = count.assignedUnknown || missing
			}
		}
	}
}
