package join

import (
	"cmp"
	"maps"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// heldClaims marks the devices that are held for admin access, and returns the holders of the others.
func heldClaims(pods []snapshot.Pod, admin *polldata.AdminAccess) map[polldata.DRAName][]polldata.HeldClaim {
	held := map[polldata.DRAName][]polldata.HeldClaim{}
	for i := range pods {
		for j := range pods[i].Containers {
			container := &pods[i].Containers[j]
			for k, device := range container.Holding.DRA {
				switch name := polldata.NameOf(device); {
				case isForAdmin(admin, pods[i].Namespace, device):
					container.Holding.DRA = slices.Clone(container.Holding.DRA) // the inventory's is never changed
					container.Holding.DRA[k].AdminAccess = true
				case name.Device != "":
					holder := polldata.HeldClaim{DRADevice: device, Pod: &pods[i], Container: container}
					holder.MayBeForAdmin = admin.IsUnknown(holder.ClaimName())
					held[name] = append(held[name], holder)
				}
			}
		}
	}
	return held
}

func isForAdmin(admin *polldata.AdminAccess, namespace string, device snapshot.DRADevice) bool {
	return admin != nil && admin.Devices[polldata.ClaimedDevice{ClaimName: polldata.ClaimName{Namespace: namespace, Name: device.Claim}, DRAName: polldata.NameOf(device)}]
}

// publishedPools returns each pool's devices. The slices may be nil.
func publishedPools(all *polldata.Slices) (pools []snapshot.DRAPool) {
	if all == nil {
		return nil
	}
	for _, generation := range completeGenerations(all) {
		pools = append(pools, poolOf(generation))
	}
	return pools
}

// countPools says how many of each pool's devices are held and free, where that is known.
func countPools(pools []snapshot.DRAPool, in *polldata.Inputs, inventory *polldata.Inventory, claims map[polldata.DRAName][]polldata.HeldClaim) {
	if pools == nil {
		return
	}
	held, known := takenDevices(in, inventory, claims)
	for i := 0; known && i < len(pools); i++ {
		countPool(&pools[i], held)
	}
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
		entry := polldata.Entry(manager, pod.NodeUID)
		for i := 0; entry != nil && i < len(entry.DRA); i++ {
			if !isForAdmin(in.AdminAccess.Value, pod.Namespace, entry.DRA[i]) {
				taken[polldata.NameOf(entry.DRA[i])] = true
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

// completeGenerations returns, for each pool in order, the slices of the newest generation that has all of its own.
func completeGenerations(all *polldata.Slices) (complete [][]*polldata.Slice) {
	byPool := func(a, b *polldata.Slice) int {
		return cmp.Or(cmp.Compare(a.Driver, b.Driver), cmp.Compare(a.Pool, b.Pool))
	}
	rest := slices.SortedFunc(maps.Values(all.ByName), func(a, b *polldata.Slice) int {
		return cmp.Or(byPool(a, b), cmp.Compare(b.Generation, a.Generation), cmp.Compare(a.Name, b.Name))
	})
	for len(rest) > 0 {
		first, end := rest[0], 1
		for end < len(rest) && byPool(rest[end], first) == 0 && rest[end].Generation == first.Generation {
			end++
		}
		hasNewer := len(complete) > 0 && byPool(complete[len(complete)-1][0], first) == 0
		if !hasNewer && int64(end) >= first.SlicesInPool {
			complete = append(complete, rest[:end])
		}
		rest = rest[end:]
	}
	return complete
}

func poolOf(generation []*polldata.Slice) snapshot.DRAPool {
	pool := snapshot.DRAPool{Driver: generation[0].Driver, Name: generation[0].Pool, Devices: []snapshot.PublishedDevice{}}
	totals := polldata.CounterSets{}
	for _, slice := range generation {
		maps.Copy(totals, slice.Counters)
	}
	for _, slice := range generation {
		for _, device := range slice.Devices {
			for set, amounts := range device.Consumes {
				pool.SharesCounters = true
				device.Partition = device.Partition || !maps.Equal(amounts, totals[set])
			}
			pool.Devices = append(pool.Devices, device.PublishedDevice)
		}
	}
	slices.SortStableFunc(pool.Devices, func(a, b snapshot.PublishedDevice) int { return cmp.Compare(a.Name, b.Name) })
	pool.Devices = slices.CompactFunc(pool.Devices, func(a, b snapshot.PublishedDevice) bool { return a.Name == b.Name })
	pool.Published = len(pool.Devices)
	for i := range pool.Devices {
		pool.Tainted += int(oneIf(pool.Devices[i].Taints != nil))
	}
	return pool
}

// countPool has no free figure where what is left of shared counters, or of a device's capacity, would decide it.
func countPool(pool *snapshot.DRAPool, taken map[polldata.DRAName]bool) {
	isTaken := func(device *snapshot.PublishedDevice) bool {
		return taken[polldata.DRAName{Driver: pool.Driver, Pool: pool.Name, Device: device.Name}]
	}
	held, free, freeIsKnown := 0, 0, !pool.SharesCounters
	heldWhole, heldInPart := map[string]bool{}, map[string]bool{}
	for i := range pool.Devices {
		if device := &pool.Devices[i]; isTaken(device) {
			held++
			device.HeldElsewhere = false
			freeIsKnown = freeIsKnown && !device.Shareable
			heldWhole[device.UUID] = device.UUID != ""
			heldInPart[device.ParentUUID] = device.ParentUUID != ""
		}
	}
	for i := 0; !pool.SharesCounters && i < len(pool.Devices); i++ {
		device := &pool.Devices[i]
		device.Free = !isTaken(device) && !device.HeldElsewhere && device.Taints == nil && !heldWhole[device.ParentUUID] && !heldInPart[device.UUID]
		free += int(oneIf(device.Free))
	}
	pool.Held = &held
	if freeIsKnown {
		pool.Free = &free
	}
}
