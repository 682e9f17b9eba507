package join

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func countCPUs(counts numaCounts, state *snapshot.State, allocatable snapshot.IDSet, manager *snapshot.CheckpointContents, inventory *polldata.Inventory) []snapshot.FreeCores {
	held := make(map[int]bool, len(state.CPUs))
	hold := func(cpus snapshot.IDSet) {
		for _, cpu := range cpus.List() {
			held[cpu] = true
		}
	}
	for i := range state.Pods {
		hold(state.Pods[i].CPUs)
	}
	if manager != nil {
		for _, entry := range manager.Pods {
			// The kubelet drops a dead pod's CPUs within seconds, so an entry of unknown fate counts as held.
			if !inventory.KnowsEveryUID || inventory.NodeUIDs[entry.UID] {
				hold(entry.CPUs)
				for _, container := range entry.Containers {
					hold(container.CPUs)
				}
			}
		}
	}
	if allocatable.IsEmpty() && len(held) == 0 {
		return nil // the policy is not static
	}
	known := inventory.ListIsWhole || manager != nil
	leaked := polldata.UnaccountedCPUs(manager, allocatable)
	takenCores := make(map[int]bool, len(state.CPUs))
	for _, cpu := range state.CPUs {
		count := counts.of(snapshot.ResourceCPU, cpu.NUMA)
		count.allocatableUnknown = allocatable.IsEmpty()
		count.assignedUnknown = !known
		free := allocatable.Contains(cpu.ID) && !held[cpu.ID] && !leaked.Contains(cpu.ID)
		count.allocatable += oneIf(allocatable.Contains(cpu.ID))
		count.assigned += oneIf(held[cpu.ID])
		count.free += oneIf(free)
		takenCores[cpu.Core] = takenCores[cpu.Core] || !free
	}
	if allocatable.IsEmpty() || !known {
		return nil
	}
	return freeCores(state.CPUs, takenCores)
}

func freeCores(cpus []snapshot.CPU, taken map[int]bool) []snapshot.FreeCores {
	var nodes []snapshot.FreeCores
	for _, cpu := range cpus {
		i, found := slices.BinarySearchFunc(nodes, cpu.NUMA, func(node snapshot.FreeCores, numa snapshot.IDSet) int { return node.NUMA.Compare(numa) })
		if !found {
			nodes = slices.Insert(nodes, i, snapshot.FreeCores{NUMA: cpu.NUMA})
		}
		if cpu.ID == cpu.Core && !taken[cpu.Core] {
			nodes[i].Cores++
		}
	}
	return nodes
}
