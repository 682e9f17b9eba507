package admission

import (
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/kubelet/room"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// loader reads from a snapshot what the managers have free, into a trial.
type loader struct {
	*machine
	work
	trial *trial
}

func (l *loader) load() {
	if len(l.numaNodes) > maxNUMANodes {
		l.addDoubt(fmt.Sprintf("The node has more than the limit of %d NUMA nodes.", maxNUMANodes))
	}
	for _, need := range l.needs {
		switch {
		case l.doubt != "":
			return
		case need.Resource == snapshot.ResourceCPU:
			l.loadCPUs()
		case isMemory(need.Resource):
			l.loadMemory(need.Resource)
		default:
			l.loadDevices(need)
		}
	}
}

// addPossibilities keeps the stocks that each sequence of choices gives.
func (l *loader) addPossibilities(resource string, build func(*chooser) []stock) {
	for choices := new(chooser); choices != nil; choices = choices.nextSequence() {
		stocks := build(choices)
		if !l.spend(stepsPerLoadedStock * (1 + len(stocks))) {
			return
		}
		l.trial.possibleStocks[resource] = append(l.trial.possibleStocks[resource], stocks)
	}
}

// loadCPUs works out which CPUs are free, and believes that where it agrees with the snapshot's count.
func (l *loader) loadCPUs() {
	var held, released snapshot.IDSet
	for i := range l.Pods {
		cpus := l.Pods[i].HeldCPUs()
		held = held.With(cpus)
		if l.leaves(l.Pods[i].PodRef) {
			released = released.With(cpus)
		}
	}
	free := l.Allocatable.CPUs
	switch {
	case l.CPUs == nil:
		l.addDoubt(l.needsSource("The CPUs' cores and NUMA nodes are unknown", snapshot.SourceTopology))
	case l.empty:
	case l.SharedPool == nil && !held.IsEmpty():
		l.addDoubt(l.needsSource("Which CPUs init containers have kept is unknown", snapshot.SourceCheckpoints))
	default:
		free = free.Without(held)
		if !l.isFreeCount(free.Size()) && l.SharedPool != nil {
			free = free.Within(*l.SharedPool) // some have leaked
		}
		if !l.isFreeCount(free.Size()) {
			l.addDoubt("The kubelet's list and its state file disagree on which CPUs are free. Ask again in a moment.")
		}
		free = free.With(released)
	}
	for _, cpu := range l.CPUs {
		l.trial.startCPUs = append(l.trial.startCPUs, free.Contains(cpu.ID))
	}
}

func (m *machine) isFreeCount(cpus int) bool {
	free, known := m.freeOn(snapshot.IDSet{}, snapshot.ResourceCPU)
	return known && free == int64(cpus)*millicores
}

func (l *loader) loadMemory(resource string) {
	const unknown = "Where memory is pinned is unknown"
	stocks := make([]stock, len(l.numaNodes))
	for _, account := range l.accounts(resource) {
		node := max(l.mask(account.NUMA), 1)
		switch {
		case account.Allocatable == nil || (account.Free == nil && !l.empty):
			l.addDoubt(l.needsSource(unknown, snapshot.SourceCheckpoints))
		case l.empty:
			stocks[node.lowest()] = stock{numa: node, total: *account.Allocatable, free: *account.Allocatable}
		default:
			stocks[node.lowest()] = stock{numa: node, total: *account.Allocatable, free: *account.Free}
		}
	}
	for i := range l.Pods {
		if pod := &l.Pods[i]; l.leaves(pod.PodRef) {
			l.releaseMemory(stocks, resource, pod.Memory)
		} else if pod.Memory != nil && l.MemoryGroups == nil {
			l.addDoubt(l.needsSource(unknown, snapshot.SourceCheckpoints))
		}
	}
	l.trial.startGroups = make([]mask, len(l.numaNodes))
	// unexplained has the NUMA nodes with memory in use that no listed block explains.
	var unexplained []int
	for _, group := range l.MemoryGroups {
		i := slices.Index(l.numaNodes, group.NUMANode)
		if slices.ContainsFunc(group.Pods, func(pod snapshot.PodRef) bool { return !l.leaves(pod) }) {
			l.trial.startGroups[i] = l.mask(group.Group)
		} else if group.Pods != nil && stocks[i].free != stocks[i].total {
			unexplained = append(unexplained, i)
		}
	}
	l.addPossibilities(resource, func(choices *chooser) []stock {
		possible := slices.Clone(stocks)
		for _, i := range unexplained {
			// It is either an init container's, and leaves with its pod, or lost by the kubelet's own accounts.
			if choices.choose(2) == 0 {
				possible[i].free = possible[i].total
			}
		}
		l.dropSurplus(possible)
		return possible
	})
}

// dropSurplus cuts a NUMA node's memory down to the most that all replicas could take, which changes no hint. Machines
// of one model differ by some pages, and would else never be alike. Beside huge pages it leaves the figures as they are,
// since a refusal names the scarcer of the two.
func (l *loader) dropSurplus(stocks []stock) {
	memory := memoryOf(l.needs)
	if len(memory) > 1 {
		return
	}
	containers := int64(len(l.pinned) * l.trial.replicas)
	for i, s := range stocks {
		if min(s.free, s.total)/containers >= memory[0].Amount {
			stocks[i].total = containers * memory[0].Amount
			stocks[i].free = stocks[i].total
		}
	}
}

// releaseMemory gives each block back to its first NUMA node, and to the next what the first cannot take. It follows
// releaseMemory in pkg/kubelet/cm/memorymanager/policy_static.go.
func (m *machine) releaseMemory(stocks []stock, resource string, blocks []snapshot.MemoryBlock) {
	for _, block := range blocks {
		if block.Resource != resource {
			continue
		}
		left := block.Bytes
		for i := range m.mask(block.NUMA).indexes() {
			share := min(left, stocks[i].total-stocks[i].free)
			stocks[i].free += share
			left -= share
		}
	}
}

// loadDevices tries each place for the devices that the kubelet does not list: the unhealthy ones, and those that
// init containers have kept.
func (l *loader) loadDevices(need snapshot.Quantity) {
	resource := need.Resource
	var stocks []stock
	var offered int64
	isCounted := !l.IsKeptByInit(resource)
	for _, account := range l.accounts(resource) {
		if account.Allocatable == nil {
			l.addDoubt("The kubelet does not say how many of " + words.Resource(resource) + " it has. Its plugin may be restarting.")
			return
		}
		stocks = append(stocks, stock{numa: l.mask(account.NUMA), total: *account.Allocatable, free: ptr.Deref(account.Free, 0) + account.HeldElsewhere})
		offered += *account.Allocatable
		isCounted = isCounted && account.Free != nil
	}
	unhealthy := max(l.NodeCapacity.Of(resource)-offered, 0)
	var unlisted int64
	if isCounted && !l.empty {
		l.releaseDevices(stocks, resource)
	} else {
		unlisted = l.countFreeDevices(stocks, resource)
	}
	hintsDecide := l.trial.hintsDecide()
	// Where hints refuse nothing, the places of unlisted devices are not tried, though they sway the placement.
	if !hintsDecide && isAligned(stocks) && (unhealthy > 0 || !isCounted) {
		l.trial.startsByChance = true
	}
	free := make([]int64, len(stocks))
	for i, s := range stocks {
		free[i] = s.free
	}
	l.addPossibilities(resource, func(choices *chooser) []stock {
		possible := slices.Clone(stocks)
		// Some of the unlisted ones may be the unhealthy ones.
		healthy := unlisted - choices.choose(min(unlisted, unhealthy)+1)
		for i, count := range choices.pickDevices(min(healthy, sum(free)), free, hintsDecide) {
			possible[i].free -= count
		}
		if unhealthy > 0 && hintsDecide && isAligned(stocks) && !l.hasFixedHints(stocks, need.Amount) {
			return l.placeUnhealthy(possible, unhealthy, choices)
		}
		return possible
	})
}

// hasFixedHints reports whether more devices, of which none is free, would leave the hints for up to some amount as they
// are. Such devices can only bring in another NUMA node, or lower the number of nodes that is preferred.
func (l *layout) hasFixedHints(stocks []stock, amount int64) bool {
	oneNodeHolds := slices.ContainsFunc(stocks, func(s stock) bool { return s.numa != 0 && s.total >= amount })
	return oneNodeHolds && nodesWithAny(stocks) == l.allNodes()
}

func (l *layout) placeUnhealthy(stocks []stock, unhealthy int64, choices *chooser) []stock {
	for i := range l.numaNodes {
		if !slices.ContainsFunc(stocks, func(s stock) bool { return s.numa == 1<<i }) {
			stocks = append(stocks, stock{numa: 1 << i})
		}
	}
	for i, count := range choices.split(unhealthy, slices.Repeat([]int64{unhealthy}, len(stocks))) {
		stocks[i].total += count
	}
	return stocks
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

// countFreeDevices takes the listed devices from the totals, and returns how many more the pods hold by their requests.
func (l *loader) countFreeDevices(stocks []stock, resource string) (unlisted int64) {
	if !l.knowsRequests() {
		l.addDoubt(l.needsPodStatus("How many of " + words.Resource(resource) + " are free is unknown"))
	}
	for i := range stocks {
		stocks[i].free = stocks[i].total
	}
	for _, pod := range l.staying() {
		held, listed := l.listedDevices(pod, resource)
		for i := range stocks {
			stocks[i].free = max(stocks[i].free-held[stocks[i].numa], 0)
		}
		if room.IsAdmitted(pod) {
			unlisted += max(pod.Counted(resource)-listed, 0)
		}
	}
	return unlisted
}

// listedDevices returns how many healthy devices a pod is known to hold on each set of NUMA nodes, and how many it
// lists in all. Devices that JSON has left out are taken to be where the last listed one is.
func (m *machine) listedDevices(pod *snapshot.Pod, resource string) (healthy map[mask]int64, all int64) {
	healthy = map[mask]int64{}
	for i := range pod.Containers {
		container := &pod.Containers[i]
		unavailable := map[string]bool{}
		for _, device := range container.Unavailable {
			if device.Resource == resource {
				unavailable[device.ID] = true
			}
		}
		for _, group := range container.Holding.Devices {
			if group.Resource != resource || len(group.Devices) == 0 {
				continue
			}
			for _, device := range group.Devices {
				if !unavailable[device.ID] && !m.IsResliced(resource, device.ID) {
					healthy[m.mask(device.NUMA)]++
				}
			}
			healthy[m.mask(group.Devices[len(group.Devices)-1].NUMA)] += int64(group.Omitted)
			all += int64(group.Count())
		}
	}
	return healthy, all
}
