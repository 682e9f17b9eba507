package admission

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// layout is a machine's NUMA nodes and CPUs. It has no names or pointers, so like machines print alike.
type layout struct {
	numaNodes []int
	// cpus is parallel to State.CPUs.
	cpus []layoutCPU
	// threadsInCore is the average, rounded down as the kubelet does. It is 1 where the topology is unknown.
	threadsInCore int
	packer        packer
}

type layoutCPU struct {
	node mask
	// onReservedCore is set if any thread of its core is reserved.
	onReservedCore bool
}

func newLayout(state *snapshot.State) *layout {
	l := &layout{numaNodes: numaNodesOf(state)}
	hasReserved := map[int]bool{}
	for _, cpu := range state.CPUs {
		isReserved := state.Allocatable != nil && !state.Allocatable.CPUs.Contains(cpu.ID)
		hasReserved[cpu.Core] = hasReserved[cpu.Core] || isReserved
	}
	for _, cpu := range state.CPUs {
		l.cpus = append(l.cpus, layoutCPU{node: l.cpuNode(cpu), onReservedCore: hasReserved[cpu.Core]})
	}
	cores := max(len(hasReserved), 1)
	l.threadsInCore = max(len(state.CPUs)/cores, 1)
	l.packer = newPacker(state.CPUs, l.cpus)
	return l
}

func numaNodesOf(state *snapshot.State) []int {
	var nodes snapshot.IDSet
	for _, cpu := range state.CPUs {
		nodes = nodes.With(cpu.NUMA)
	}
	for _, account := range state.NUMA {
		nodes = nodes.With(account.NUMA)
	}
	for _, group := range state.MemoryGroups {
		nodes = nodes.With(snapshot.NewIDSet(group.NUMANode))
	}
	if nodes.IsEmpty() { // a kernel without NUMA
		return []int{0}
	}
	return nodes.List()
}

func (l *layout) allNodes() mask { return 1<<len(l.numaNodes) - 1 }

func (l *layout) mask(nodes snapshot.IDSet) (set mask) {
	for _, node := range nodes.List() {
		if i, found := slices.BinarySearch(l.numaNodes, node); found {
			set |= 1 << i
		}
	}
	return set
}

// cpuNode takes a CPU that is on no NUMA node for one on the first, as the kubelet does.
func (l *layout) cpuNode(cpu snapshot.CPU) mask { return max(l.mask(cpu.NUMA), 1) }

func (l *layout) ids(set mask) []int {
	ids := []int{}
	for i := range set.indexes() {
		ids = append(ids, l.numaNodes[i])
	}
	return ids
}

func (l *layout) describe(set mask) string {
	return "NUMA " + snapshot.NewIDSet(l.ids(set)...).String()
}
