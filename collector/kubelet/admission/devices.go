package admission

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// deviceHints follows generateDeviceTopologyHints in pkg/kubelet/cm/devicemanager/topology_hints.go.
func (a *attempt) deviceHints(request snapshot.Quantity) hints {
	stocks := a.stocks[request.Resource]
	nodes := nodesWithAny(stocks)
	if nodes != a.allNodes() && !a.kubeletHas(release.DeviceHintsSkipOtherNodes) {
		nodes = a.allNodes()
	}
	return a.stockHints(request, nodes, stocks)
}

// allocateDevices takes what init containers have left, then what is on the chosen NUMA nodes, and then any.
// It follows devicesToAllocate in pkg/kubelet/cm/devicemanager/manager.go.
func (a *attempt) allocateDevices(request snapshot.Quantity, chosen mask) *refusal {
	stocks := a.stocks[request.Resource]
	reusable := make([]int64, len(stocks))
	aligned := make([]int64, len(stocks))
	others := make([]int64, len(stocks))
	for i, s := range stocks {
		reusable[i] = s.reusable
		if s.numa&chosen != 0 {
			aligned[i] = s.free
		} else {
			others[i] = s.free
		}
	}
	if free := sum(reusable) + sum(aligned) + sum(others); free < request.Amount {
		return a.exhausted(a.subject(), request, free)
	}
	a.spend(3 * stepsPerStock * len(stocks))
	isAskedAgain := a.scope == scopeContainer && slices.ContainsFunc(a.containers[a.index+1:], func(c Container) bool {
		return has(c.requests, request.Resource)
	})
	tryEach := a.hintsDecide() && (isAskedAgain || a.moreReplicas)
	wanted := request.Amount
	for turn, pool := range [][]int64{reusable, aligned, others} {
		count := min(wanted, sum(pool))
		hasChoice := count > 0 && count < sum(pool) && slices.Max(pool) < sum(pool)
		a.usedByChance = a.usedByChance || (hasChoice && !tryEach)
		for i, taken := range a.pickDevices(count, pool, tryEach) {
			if turn == 0 {
				stocks[i].reusable -= taken
			} else {
				stocks[i].free -= taken
			}
			if a.containers[a.index].Init {
				stocks[i].reusable += taken
			}
			if taken > 0 {
				a.used |= nearest(stocks[i].numa, chosen)
			}
		}
		wanted -= count
	}
	return nil
}

// nearest leaves out the other NUMA nodes of a device that is on a chosen one.
func nearest(device, chosen mask) mask {
	if device&chosen != 0 {
		return device & chosen
	}
	return device
}
