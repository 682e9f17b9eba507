package admission

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// threadsInCore is the average, rounded down as the kubelet does. It is 1 where the topology is unknown.
func (m *machine) threadsInCore() int {
	cores := map[int]bool{}
	for _, cpu := range m.CPUs {
		cores[cpu.Core] = true
	}
	return max(len(m.CPUs)/max(len(cores), 1), 1)
}

// loadCPUs works out which CPUs are free, and believes that where it agrees with the snapshot's count.
func (a *attempt) loadCPUs() {
	var held, released snapshot.IDSet
	for i := range a.Pods {
		cpus := a.Pods[i].HeldCPUs()
		if held = held.With(cpus); a.leaves(a.Pods[i].PodRef) {
			released = released.With(cpus)
		}
	}
	free := a.Allocatable.CPUs
	switch {
	case a.CPUs == nil:
		a.addDoubt(needsSource("The CPUs' cores and NUMA nodes are unknown", snapshot.SourceTopology))
	case a.empty:
	case a.SharedPool == nil && !held.IsEmpty():
		a.addDoubt(needsSource("Which CPUs init containers have kept is unknown", snapshot.SourceCheckpoints))
	default:
		if free = free.Without(held); !a.isFreeCount(free.Size()) && a.SharedPool != nil {
			free = free.Within(*a.SharedPool) // some have leaked
		}
		if !a.isFreeCount(free.Size()) {
			a.addDoubt("The kubelet's list and its state file disagree on which CPUs are free. Ask again in a moment.")
		}
		free = free.With(released)
	}
	for _, cpu := range a.CPUs {
		a.freeCPUs = append(a.freeCPUs, free.Contains(cpu.ID))
	}
}

func (m *machine) isFreeCount(cpus int) bool {
	free, known := m.freeOn(snapshot.IDSet{}, snapshot.ResourceCPU)
	return known && free == int64(cpus)*millicores
}

func (a *attempt) cpuHints(request snapshot.Quantity) hints {
	if a.hintsDecide() {
		a.addDoubt(a.cpuDoubt)
		if a.otherCPUOption != "" && len(a.numaNodes) > 1 {
			a.addDoubt(lackedOption(a.otherCPUOption))
		}
	}
	a.usedByChance = a.usedByChance || a.cpuDoubt != "" || a.otherCPUOption != ""
	stocks := make([]stock, len(a.numaNodes))
	var nodes, tiedTo mask
	for i, cpu := range a.CPUs {
		node := a.cpuNode(cpu)
		s := &stocks[(node - 1).count()]
		s.numa, s.total, nodes = node, s.total+millicores, nodes|node // reserved CPUs count too
		if a.reusableCPUs[i] {
			tiedTo |= node
		}
		if a.freeCPUs[i] || a.reusableCPUs[i] {
			s.free += millicores
		}
	}
	found := a.findHints(request, nodes, func(m mask) bool {
		total, _ := amountsOn(stocks, m)
		return total >= request.Amount
	}, func(m mask) bool {
		_, free := amountsOn(stocks, m)
		return free >= request.Amount && tiedTo.within(m)
	})
	_, found.free = amountsOn(stocks, nodes)
	found.tiedTo = tiedTo
	return found
}

// allocateCPUs takes what it can on the chosen NUMA nodes, and the rest anywhere. What an init container has left is
// no likelier to be taken than what is free.
func (a *attempt) allocateCPUs(count int, chosen mask) *refusal {
	if refused := a.checkFullCores(count); refused != nil {
		return refused
	}
	var aligned, others []int
	for i, cpu := range a.CPUs {
		switch {
		case !a.freeCPUs[i] && !a.reusableCPUs[i]:
		case a.cpuNode(cpu)&chosen != 0:
			aligned = append(aligned, i)
		default:
			others = append(others, i)
		}
	}
	if free := len(aligned) + len(others); free < count {
		return a.exhausted(a.subject(), snapshot.Quantity{Resource: snapshot.ResourceCPU, Amount: int64(count) * millicores}, int64(free)*millicores)
	}
	taken := a.pickCPUs(aligned, min(count, len(aligned)))
	for _, i := range append(taken, a.pickCPUs(others, count-len(taken))...) {
		a.freeCPUs[i], a.reusableCPUs[i] = false, a.pod.containers[a.index].Init
		a.used |= a.cpuNode(a.CPUs[i])
	}
	return nil
}

// checkFullCores counts each free CPU that shares no core with a reserved one, and none that an init container has left.
func (a *attempt) checkFullCores(count int) *refusal {
	if !a.fullCores {
		return nil
	}
	asked := a.subject() + " needs " + words.Counted(count, "exclusive CPU")
	if threads := a.threadsInCore(); count%threads != 0 {
		return &refusal{sentence: fmt.Sprintf("%s, and the CPU option %s allows only multiples of the %d threads in a core.", asked, fullCoresOption, threads)}
	}
	a.addDoubt(a.cpuDoubt)
	reserved, free := a.reservedCores(), 0
	for i, cpu := range a.CPUs {
		if a.freeCPUs[i] && !reserved[cpu.Core] {
			free++
		}
	}
	if free < count {
		return &refusal{sentence: fmt.Sprintf("%s, and under the CPU option %s the node has %d free%s.", asked, fullCoresOption, free, a.afterOthers())}
	}
	return nil
}

func (m *machine) reservedCores() map[int]bool {
	reserved := map[int]bool{}
	for _, cpu := range m.CPUs {
		reserved[cpu.Core] = reserved[cpu.Core] || !m.Allocatable.CPUs.Contains(cpu.ID)
	}
	return reserved
}

// pickCPUs takes and returns indexes into State.CPUs. Where the kubelet may pick others, and that could matter, it
// leaves a doubt for whoever asks next.
func (a *attempt) pickCPUs(pool []int, count int) []int {
	if count == 0 || count == len(pool) {
		return pool[:count]
	}
	packer := newPacker(a.machine)
	if a.pickingOption != "" || !packer.isExact {
		reserved := a.reservedCores()
		spans := slices.ContainsFunc(pool, func(i int) bool { return a.cpuNode(a.CPUs[i]) != a.cpuNode(a.CPUs[pool[0]]) })
		unlike := slices.ContainsFunc(pool, func(i int) bool { return a.reusableCPUs[i] || (a.fullCores && reserved[a.CPUs[i].Core]) })
		a.usedByChance = a.usedByChance || spans
		if unlike || (spans && a.hintsDecide()) {
			if a.cpuDoubt = "It depends on which CPUs the kubelet picks, and the node's sockets are unknown or its sockets or cores differ in size."; a.pickingOption != "" {
				a.cpuDoubt = lackedOption(a.pickingOption)
			}
		}
	}
	return packer.pick(pool, count)
}
