package join

import (
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/internal/stage"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func countDevices(counts numaCounts, allocatable snapshot.Holding, held map[string]stage.HeldDevices, in *stage.Inputs, inventory *stage.Inventory) {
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
			doubtUnlistedDevices(counts, pod, in.Pods.Fresh)
		}
	}
}

// doubtUnlistedDevices handles the devices that an admitted pod has and the kubelet does not list. It never lists an
// init container's or, if it is old, a sidecar's, so those are only not free. Any other is missing from the count.
func doubtUnlistedDevices(counts numaCounts, pod stage.LivePod, statusIsFresh bool) {
	for i := range pod.Containers {
		container := &pod.Containers[i]
		for _, request := range container.OtherRequests {
			at := slices.IndexFunc(pod.Holders, func(holder stage.Holder) bool { return holder.Name == container.Name })
			if !strings.Contains(request.Resource, "/") || (at >= 0 && pod.Holders[at].Holding.DevicesOf(request.Resource) != nil) {
				continue
			}
			missing := statusIsFresh && !container.Init && !pod.Status.Deleting && (pod.Holders == nil || at >= 0)
			for _, count := range counts[request.Resource] {
				count.freeUnknown, count.assignedUnknown = true, count.assignedUnknown || missing
			}
		}
	}
}
