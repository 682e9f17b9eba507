package collector

import (
	"slices"

	"k8s.io/utils/cpuset"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// nodesOfCPUs returns the NUMA nodes of some CPUs, and whether that of every one is known.
func nodesOfCPUs(set snapshot.IDSet, cpus []snapshot.CPU) (nodes cpuset.CPUSet, complete bool) {
	var ids []int
	complete = true
	for _, id := range set.UnsortedList() {
		node := snapshot.NodeOfCPU(cpus, id)
		complete = complete && !node.IsEmpty()
		ids = append(ids, node.UnsortedList()...)
	}
	return cpuset.New(ids...), complete
}

// nodesOf returns every NUMA node that a holding touches.
func nodesOf(holding snapshot.Holding, cpus []snapshot.CPU) snapshot.IDSet {
	nodes, _ := nodesOfCPUs(holding.CPUs, cpus)
	add := func(more snapshot.IDSet) {
		if !more.IsSubsetOf(nodes) {
			nodes = nodes.Union(more.CPUSet)
		}
	}
	for _, block := range holding.Memory {
		add(block.NUMA)
	}
	for _, group := range holding.Devices {
		for _, device := range group.Devices {
			add(device.NUMA)
		}
	}
	return snapshot.IDSet{CPUSet: nodes}
}

// isAligned reports whether one NUMA node has all of a holding's CPUs and memory and is among each device's nodes.
// It is nil where that cannot be told.
func isAligned(holding snapshot.Holding, cpus []snapshot.CPU) *bool {
	if holding.IsZero() {
		return nil
	}
	touched := nodesOf(holding, cpus)
	if touched.IsEmpty() {
		return nil
	}
	cpuNodes, complete := nodesOfCPUs(holding.CPUs, cpus)
	aligned := slices.ContainsFunc(touched.UnsortedList(), func(node int) bool {
		only := cpuset.New(node)
		for _, group := range holding.Devices {
			if slices.ContainsFunc(group.Devices, func(device snapshot.Device) bool { return !device.NUMA.IsEmpty() && !device.NUMA.Contains(node) }) {
				return false
			}
		}
		return cpuNodes.IsSubsetOf(only) && !slices.ContainsFunc(holding.Memory, func(block snapshot.MemoryBlock) bool { return !block.NUMA.IsSubsetOf(only) })
	})
	if aligned && !complete {
		return nil
	}
	return &aligned
}
