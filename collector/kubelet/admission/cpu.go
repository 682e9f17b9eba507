package admission

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// cpuHints follows generateCPUTopologyHints in pkg/kubelet/cm/cpumanager/policy_static.go.
func (a *attempt) cpuHints(request snapshot.Quantity) hints {
	if a.hintsDecide() {
		a.addDoubt(a.cpuDoubt)
		if a.otherCPUOption != "" && len(a.numaNodes) > 1 {
			a.addDoubt(lackedOption(a.otherCPUOption))
		}
	}
	a.usedByChance = a.usedByChance || a.cpuDoubt != "" || a.otherCPUOption != ""
	stocks := make([]stock, len(a.numaNodes))
	for i, cpu := range a.cpus {
		node := cpu.node.lowest()
		stocks[node].numa = cpu.node
		stocks[node].total += millicores // reserved CPUs count too
		if a.freeCPUs[i] {
			stocks[node].free += millicores
		} else if a.reusableCPUs[i] {
			stocks[node].reusable += millicores
		}
	}
	return a.stockHints(request, nodesWithAny(stocks), stocks)
}

// allocateCPUs takes what it can on the chosen NUMA nodes, and the rest anywhere. What an init container has left is
// no likelier to be taken than what is free. It follows allocateCPUs in pkg/kubelet/cm/cpumanager/policy_static.go.
func (a *attempt) allocateCPUs(count int, chosen mask) *refusal {
	if refused := a.checkFullCores(count); refused != nil {
		return refused
	}
	var aligned, others []int
	for i, cpu := range a.cpus {
		switch {
		case !a.freeCPUs[i] && !a.reusableCPUs[i]:
		case cpu.node&chosen != 0:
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
		a.freeCPUs[i] = false
		a.reusableCPUs[i] = a.containers[a.index].Init
		a.used |= a.cpus[i].node
	}
	return nil
}

// checkFullCores counts each free CPU that shares no core with a reserved one, and none that an init container has left.
// It follows enforceSMTAlignment in pkg/kubelet/cm/cpumanager/policy_static.go.
func (a *attempt) checkFullCores(count int) *refusal {
	if !a.fullCores {
		return nil
	}
	asked := a.subject() + " needs " + words.Counted(count, "exclusive CPU")
	if count%a.threadsInCore != 0 {
		return &refusal{sentence: fmt.Sprintf("%s, and the CPU option %s allows only multiples of the %d threads in a core.",
			asked, fullCoresOption, a.threadsInCore)}
	}
	a.addDoubt(a.cpuDoubt)
	free := 0
	for i, cpu := range a.cpus {
		if a.freeCPUs[i] && !cpu.onReservedCore {
			free++
		}
	}
	if free < count {
		return &refusal{sentence: fmt.Sprintf("%s, and under the CPU option %s the node has %d free%s.", asked, fullCoresOption, free, a.afterOthers())}
	}
	return nil
}

// pickCPUs takes and returns indexes into layout.cpus. Where the kubelet may pick others, and that could matter, it
// leaves a doubt for whoever asks next.
func (a *attempt) pickCPUs(pool []int, count int) []int {
	if count == 0 || count == len(pool) {
		return pool[:count]
	}
	a.spend(stepsPerPickedFrom * len(pool))
	if a.pickingOption != "" || !a.packer.isExact {
		a.doubtPick(pool)
	}
	return a.packer.pick(pool, count)
}

func (a *attempt) doubtPick(pool []int) {
	spans := slices.ContainsFunc(pool, func(i int) bool { return a.cpus[i].node != a.cpus[pool[0]].node })
	unlike := slices.ContainsFunc(pool, func(i int) bool { return a.reusableCPUs[i] || (a.fullCores && a.cpus[i].onReservedCore) })
	a.usedByChance = a.usedByChance || spans
	matters := unlike || (spans && a.hintsDecide())
	switch {
	case matters && a.pickingOption != "":
		a.cpuDoubt = lackedOption(a.pickingOption)
	case matters:
		a.cpuDoubt = "It depends on which CPUs the kubelet picks, and the node's sockets are unknown or its sockets or cores differ in size."
	}
}
