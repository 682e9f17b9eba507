package join

import (
	"cmp"
	"math"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// addShares gives each container its fraction of each physical device that it holds, where that is known.
func addShares(joined *polldata.Joined, missing snapshot.Holding, physical *physicalDevices) {
	state := joined.State
	sliced := map[string]map[string]int{}
	for resource := range joined.Devices {
		sliced[resource] = countSlices(joined, missing, resource)
	}
	for _, container := range snapshot.EachContainer(state.Pods) {
		for _, group := range container.Holding.Devices {
			addPluginShares(container, group, joined.Devices[group.Resource], sliced[group.Resource])
		}
	}
	for name, holders := range joined.Claims {
		addClaimShares(name, holders, state.Published(holders[0].DRADevice))
	}
	capShares(state.Pods, physical)
}

// amdPartitioned is a key of countSlices' result that no parent can be.
const amdPartitioned = ""

// countSlices returns how many slices are known of each device: offered, held or lost. It is nil while the kubelet
// has not said how many there are.
func countSlices(joined *polldata.Joined, missing snapshot.Holding, resource string) map[string]int {
	offered := ptr.Deref(joined.State.Allocatable, snapshot.Holding{}).DevicesOf(resource)
	lost := missing.DevicesOf(resource)
	counts := map[string]int{}
	// A held device is missing even if its plugin never registered, so only an idle one shows that it once did.
	if offered == nil && !slices.ContainsFunc(lost, func(device snapshot.Device) bool { return !joined.Devices[resource].Has(device.ID) }) {
		return nil
	}
	count := func(device snapshot.Device) {
		if parent, form := device.Parent(resource); form == snapshot.EqualSlice || form == snapshot.MemoryUnit {
			counts[parent]++
		} else if snapshot.IsAMDPartition(parent) {
			counts[amdPartitioned]++
		}
	}
	for _, known := range [...][]snapshot.Device{offered, lost} {
		for _, device := range known {
			count(device)
		}
	}
	for holders := range joined.Devices[resource].ByDevice() {
		if device := *holders[0].Device; !snapshot.HasDevice(offered, device) && !snapshot.HasDevice(lost, device) {
			count(device)
		}
	}
	return counts
}

func addPluginShares(container *snapshot.Container, group snapshot.DeviceGroup, held polldata.HeldDevices, slicesOf map[string]int) {
	for i, device := range group.Devices {
		parent, form := device.Parent(group.Resource)
		share := 1 / float64(held.Holders(device.ID))
		switch {
		case form == snapshot.WholeDevice && (slicesOf[amdPartitioned] == 0 || !snapshot.IsPCIAddress(parent)):
		case form == snapshot.EqualSlice && slicesOf != nil:
			share /= float64(slicesOf[parent])
		case form == snapshot.SchedulingSlot && i < len(container.ChosenGPUs) && container.ChosenGPUs[i].CorePercent > 0:
			parent = container.ChosenGPUs[i].UUID
			share = float64(container.ChosenGPUs[i].CorePercent) / 100
		case form == snapshot.MemoryUnit && len(slicesOf) == 1: // on a node with one GPU, the kubelet's choice is the plugin's
			share /= float64(slicesOf[parent])
		case form == snapshot.MemoryUnit && len(container.ChosenGPUs) == 1 && haveEqualSlices(slicesOf):
			share /= float64(slicesOf[parent])
			parent = container.ChosenGPUs[0].UUID
		default:
			continue
		}
		// The slices of a device are neighbours, which keeps this list as short as that of the devices.
		container.Shares = appendShare(container.Shares, snapshot.DeviceShare{Resource: group.Resource, ParentID: parent, Share: share})
	}
}

// haveEqualSlices reports whether it does not matter to a share which of the devices a container has got.
func haveEqualSlices(slicesOf map[string]int) bool {
	var first int
	for _, count := range slicesOf {
		first = cmp.Or(first, count)
		if count != first {
			return false
		}
	}
	return first > 0
}

// appendShare adds a share to the last one instead, if both are of one device.
func appendShare(shares []snapshot.DeviceShare, share snapshot.DeviceShare) []snapshot.DeviceShare {
	if last := len(shares) - 1; last >= 0 && shares[last].Resource == share.Resource && shares[last].ParentID == share.ParentID {
		shares[last].Share += share.Share
		return shares
	}
	return append(shares, share)
}

// addClaimShares knows neither a partition's size, nor how much of a device's capacity a claim has.
func addClaimShares(name polldata.DRAName, holders []polldata.HeldClaim, published *snapshot.PublishedDevice) {
	device := ptr.Deref(published, snapshot.PublishedDevice{})
	isInDoubt := func(holder polldata.HeldClaim) bool {
		return holder.ShareID != "" || (holder.ClaimName() != holders[0].ClaimName() && (holder.MayBeForAdmin || holders[0].MayBeForAdmin))
	}
	if device.Partition || device.Shareable || slices.ContainsFunc(holders, isInDoubt) {
		return
	}
	for _, holder := range holders {
		holder.Container.Shares = append(holder.Container.Shares, snapshot.DeviceShare{
			Resource: name.Driver, ParentID: cmp.Or(device.UUID, draName(name)), Share: 1 / float64(len(holders)),
		})
	}
}

// capShares sorts the shares, and scales down those of a device that is handed out more than once, as under two names.
func capShares(pods []snapshot.Pod, physical *physicalDevices) {
	totals := make(map[string]float64, len(pods))
	isOverdrawn := false
	for _, container := range snapshot.EachContainer(pods) {
		container.Shares = mergeShares(container.Shares)
		for _, share := range container.Shares {
			key := physical.keyOfShare(share)
			totals[key] += share.Share
			isOverdrawn = isOverdrawn || totals[key] > 1+shareStep
		}
	}
	if !isOverdrawn {
		return
	}
	for _, container := range snapshot.EachContainer(pods) {
		for i, share := range container.Shares {
			if total := totals[physical.keyOfShare(share)]; total > 1+shareStep {
				container.Shares[i].Share = roundDown(share.Share / total)
			}
		}
	}
}

func mergeShares(shares []snapshot.DeviceShare) []snapshot.DeviceShare {
	slices.SortFunc(shares, func(a, b snapshot.DeviceShare) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.ParentID, b.ParentID))
	})
	merged := shares[:0]
	for _, share := range shares {
		merged = appendShare(merged, share)
	}
	for i := range merged {
		merged[i].Share = roundDown(merged[i].Share)
	}
	return merged
}

const shareStep = 1e-9

// roundDown keeps the errors of many small fractions from adding up to more than a whole.
func roundDown(share float64) float64 { return math.Floor(share/shareStep+0.1) / (1 / shareStep) }
