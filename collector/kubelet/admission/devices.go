package admission

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/kubelet/room"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// listedDevices returns how many healthy devices a pod is known to hold on each set of NUMA nodes, and how many it
// lists in all. Devices that JSON has left out are taken to be where the last listed one is.
func (m *machine) listedDevices(pod *snapshot.Pod, resource string) (healthy map[mask]int64, all int64) {
	healthy = map[mask]int64{}
	for i := range pod.Containers {
		container, unavailable := &pod.Containers[i], map[string]bool{}
		for _, device := range container.Unavailable {
			unavailable[device.ID] = unavailable[device.ID] || device.Resource == resource
		}
		for _, group := range container.Holding.Devices {
			if group.Resource != resource || len(group.Devices) == 0 {
				continue
			}
			for _, device := range group.Devices {
				if !unavailable[device.ID] {
					healthy[m.mask(device.NUMA)]++
				}
			}
			healthy[m.mask(group.Devices[len(group.Devices)-1].NUMA)] += int64(group.Omitted)
			all += int64(group.Count())
		}
	}
	return healthy, all
}

// loadDevices tries each place for the devices that the kubelet does not list: the unhealthy ones, and those that
// init containers have kept.
func (a *attempt) loadDevices(resource string) {
	var stocks []stock
	var offered int64
	isCounted := !slices.ContainsFunc(a.Pods, func(pod snapshot.Pod) bool {
		return slices.ContainsFunc(pod.KeptByInit, func(kept snapshot.KeptResource) bool { return kept.Resource == resource })
	})
	for _, account := range a.accounts(resource) {
		if account.Allocatable == nil {
			a.addDoubt("The kubelet does not say how many of " + resourceName(resource) + " it has. Its plugin may be restarting.")
			return
		}
		stocks = append(stocks, stock{a.mask(account.NUMA), *account.Allocatable, ptr.Deref(account.Free, 0) + account.HeldElsewhere})
		offered, isCounted = offered+*account.Allocatable, isCounted && account.Free != nil
	}
	unhealthy := max(a.NodeCapacity.Of(resource)-offered, 0)
	if isCounted && !a.empty {
		a.releaseDevices(stocks, resource)
	} else {
		a.countFreeDevices(stocks, resource, unhealthy)
	}
	// Where hints refuse nothing, the places of unlisted devices are not tried, though they sway the placement.
	a.usedByChance = a.usedByChance || (!a.hintsDecide() && a.isAligned(resource) && (unhealthy > 0 || !isCounted))
	if unhealthy > 0 && a.hintsDecide() && a.isAligned(resource) {
		for i := range a.numaNodes {
			if !slices.ContainsFunc(stocks, func(s stock) bool { return s.numa == 1<<i }) {
				stocks = append(stocks, stock{numa: 1 << i})
			}
		}
		for i, count := range a.split(unhealthy, slices.Repeat([]int64{unhealthy}, len(stocks))) {
			stocks[i].total += count
		}
	}
	a.stocks[resource] = stocks
}

func (m *machine) releaseDevices(stocks []stock, resource string) {
	for i := range m.Pods {
		if m.leaves(m.Pods[i].PodRef) {
			held, _ := m.listedDevices(&m.Pods[i], resource)
			for j := range stocks {
				stocks[j].free += held[stocks[j].numa]
			}
		}
	}
}

// countFreeDevices goes by the pods: each holds as many as it requests, listed or not.
func (a *attempt) countFreeDevices(stocks []stock, resource string, unhealthy int64) {
	if !a.knowsRequests() {
		a.addDoubt(needsSource("How many of "+resourceName(resource)+" are free is unknown", snapshot.SourcePods))
	}
	free := make([]int64, len(stocks))
	for i := range stocks {
		free[i] = stocks[i].total
	}
	var unlisted int64
	for _, pod := range a.staying() {
		held, listed := a.listedDevices(pod, resource)
		for i := range stocks {
			free[i] = max(free[i]-held[stocks[i].numa], 0)
		}
		if room.IsAdmitted(pod) {
			unlisted += max(pod.Counted(resource)-listed, 0)
		}
	}
	unlisted -= a.choose(min(unlisted, unhealthy) + 1)
	for i, count := range a.pickDevices(min(unlisted, sum(free)), free, a.hintsDecide()) {
		stocks[i].free = free[i] - count
	}
}

func (a *attempt) reusable(resource string) []int64 {
	if a.reusableDevices[resource] == nil {
		a.reusableDevices[resource] = make([]int64, len(a.stocks[resource]))
	}
	return a.reusableDevices[resource]
}

func (a *attempt) deviceHints(request snapshot.Quantity) hints {
	stocks, reusable := slices.Clone(a.stocks[request.Resource]), a.reusable(request.Resource)
	var nodes, tiedTo mask
	var free int64
	for i := range stocks {
		stocks[i].free += reusable[i]
		if free += stocks[i].free; stocks[i].total > 0 {
			nodes |= stocks[i].numa
		}
		if reusable[i] > 0 {
			tiedTo |= stocks[i].numa
		}
	}
	if nodes != a.allNodes() && !a.kubeletHas(release.DeviceHintsSkipOtherNodes) {
		nodes = a.allNodes()
	}
	found := a.findHints(request, nodes, func(m mask) bool {
		total, _ := amountsOn(stocks, m)
		return total >= request.Amount
	}, func(m mask) bool {
		for i, s := range stocks {
			if reusable[i] > 0 && s.numa != 0 && s.numa&m == 0 {
				return false
			}
		}
		_, free := amountsOn(stocks, m)
		return free >= request.Amount
	})
	found.free, found.tiedTo = free, tiedTo
	return found
}

// allocateDevices takes what init containers have left, then what is on the chosen NUMA nodes, and then any.
func (a *attempt) allocateDevices(request snapshot.Quantity, chosen mask) *refusal {
	stocks, reusable := a.stocks[request.Resource], a.reusable(request.Resource)
	aligned, others := make([]int64, len(stocks)), make([]int64, len(stocks))
	for i, s := range stocks {
		if s.numa&chosen != 0 {
			aligned[i] = s.free
		} else {
			others[i] = s.free
		}
	}
	if free := sum(reusable) + sum(aligned) + sum(others); free < request.Amount {
		return a.exhausted(a.subject(), request, free)
	}
	isAskedAgain := a.moreReplicas || (a.scope == scopeContainer && slices.ContainsFunc(a.pod.containers[a.index+1:], func(c Container) bool {
		return has(c.requests, request.Resource)
	}))
	wanted := request.Amount
	for turn, pool := range [][]int64{slices.Clone(reusable), aligned, others} {
		count, tryEach := min(wanted, sum(pool)), isAskedAgain && a.hintsDecide()
		a.usedByChance = a.usedByChance || (!tryEach && count > 0 && count < sum(pool) && slices.Max(pool) < sum(pool))
		for i, taken := range a.pickDevices(count, pool, tryEach) {
			if turn == 0 {
				reusable[i] -= taken
			} else {
				stocks[i].free -= taken
			}
			if a.pod.containers[a.index].Init {
				reusable[i] += taken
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

// pickDevices stands for a choice that the plugin makes, or else the order of a Go map. With tryEach every one is tried.
func (a *attempt) pickDevices(count int64, pool []int64, tryEach bool) []int64 {
	if tryEach {
		return a.split(count, pool)
	}
	return new(chooser).split(count, pool)
}
