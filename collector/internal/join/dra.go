package join

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// heldClaims marks the devices that are held for admin access, and returns the holders of the others.
func heldClaims(pods []snapshot.Pod, admin *polldata.AdminAccess) map[polldata.DRAName][]polldata.HeldClaim {
	held := map[polldata.DRAName][]polldata.HeldClaim{}
	for pod, container := range snapshot.EachContainer(pods) {
		for k, device := range container.Holding.DRA {
			switch name := polldata.NameOf(device); {
			case isForAdmin(admin, pod.Namespace, device):
				container.Holding.DRA = slices.Clone(container.Holding.DRA) // the inventory's is never changed
				container.Holding.DRA[k].AdminAccess = true
			case name.Device != "":
				holder := polldata.HeldClaim{DRADevice: device, Pod: pod, Container: container}
				holder.MayBeForAdmin = admin.IsUnknown(holder.ClaimName())
				held[name] = append(held[name], holder)
			}
		}
	}
	return held
}

func isForAdmin(admin *polldata.AdminAccess, namespace string, device snapshot.DRADevice) bool {
	return admin != nil && admin.Devices[polldata.ClaimedDevice{ClaimName: polldata.ClaimName{Namespace: namespace, Name: device.Claim}, DRAName: polldata.NameOf(device)}]
}

// takenDevices adds what the kubelet does not list, such as an init container's claim, from the DRA manager's state.
func takenDevices(in *polldata.Inputs, inventory *polldata.Inventory, claims map[polldata.DRAName][]polldata.HeldClaim) (taken map[polldata.DRAName]bool, known bool) {
	taken = map[polldata.DRAName]bool{}
	known = inventory.ListIsWhole
	for name := range claims {
		taken[name] = true
	}
	manager := managerState(in, polldata.DRAFile)
	for _, pod := range inventory.Pods {
		if entry := polldata.Entry(manager, pod.NodeUID); entry != nil {
			for _, device := range entry.DRA {
				if device.Device != "" && !isForAdmin(in.AdminAccess.Value, pod.Namespace, device) {
					taken[polldata.NameOf(device)] = true
				}
			}
		}
		// Before 1.34 the kubelet lists claims only behind a gate.
		isListed := slices.ContainsFunc(pod.Holders, func(holder polldata.Holder) bool { return holder.Holding.DRA != nil })
		if pod.Status != nil && pod.Status.HasClaims && pod.Status.Phase == "Running" && !pod.Status.Deleting && !isListed && manager == nil {
			known = false
		}
	}
	return taken, known
}

// countPool says how many of a pool's devices are free, given how many are held. It has no free figure where what is
// left of shared counters, or of a device's capacity, would decide it.
func countPool(pool *snapshot.DRAPool, taken map[polldata.DRAName]bool) {
	if pool.Held == nil {
		return
	}
	isTaken := func(device *snapshot.PublishedDevice) bool {
		return taken[polldata.DRAName{Driver: pool.Driver, Pool: pool.Name, Device: device.Name}]
	}
	pool.Unpublished = *pool.Held
	freeIsKnown := true
	heldWhole, heldInPart := map[string]bool{}, map[string]bool{}
	for i := range pool.Devices {
		if device := &pool.Devices[i]; isTaken(device) {
			pool.Unpublished--
			device.HeldElsewhere = false
			freeIsKnown = freeIsKnown && !device.Shareable
			heldWhole[device.UUID] = device.UUID != ""
			heldInPart[device.ParentUUID] = device.ParentUUID != ""
		}
	}
	if pool.SharesCounters || pool.Unusable != nil || pool.UnseenSlices > 0 {
		return
	}
	free := 0
	for i := range pool.Devices {
		device := &pool.Devices[i]
		overlapsHeld := device.HeldElsewhere || heldWhole[device.ParentUUID] || heldInPart[device.UUID]
		device.Free = !isTaken(device) && !overlapsHeld && device.Taints == nil
		free += int(oneIf(device.Free))
	}
	if freeIsKnown {
		pool.Free = &free
	}
}
