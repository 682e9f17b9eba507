package checkpoint

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// These follow validateState in the kubelet's static policies, as far as a file alone shows its conditions.

func cpuRefusal(contents *snapshot.CheckpointContents) string {
	assigned := contents.AssignedCPUs()
	if both := assigned.Within(*contents.SharedPool); !both.IsEmpty() {
		return fmt.Sprintf("CPUs %.80s are both pinned and in the shared pool", both)
	}
	if contents.SharedPool.IsEmpty() && !assigned.IsEmpty() {
		return "the shared pool is empty"
	}
	return ""
}

// memoryRefusal also says whether the fault may pass, as the kubelet writes its totals and its entries one by one.
func memoryRefusal(nodes numaNodes, containers memoryAssignments, hasPodEntries bool) (refusal string, mayPass bool) {
	groups, blocksOn, unaccounted := map[int]snapshot.IDSet{}, map[int]int{}, map[corev1.ResourceName]uint64{}
	for _, block := range containers.blocks() {
		group := snapshot.NewIDSet(block.NUMAAffinity...)
		for _, id := range block.NUMAAffinity {
			if nodes[id] == nil || nodes[id].MemoryMap[block.Type] == nil {
				return fmt.Sprintf("a container has memory on NUMA node %d that the file does not list", id), false
			}
			if other, found := groups[id]; found && !other.Same(group) {
				return fmt.Sprintf("memory is pinned to the overlapping groups of NUMA nodes %.80s and %.80s", other, group), false
			}
			groups[id] = group
			blocksOn[id]++
		}
		unaccounted[block.Type] += block.Size
	}
	if hasPodEntries { // a pod's assignment stands in for its containers'
		return "", false
	}
	balances := true
	for id, node := range nodes {
		// A NUMA node with no entry is a group of its own.
		balances = balances && node.NumberOfAssignments == blocksOn[id] && groups[id].With(snapshot.NewIDSet(id)).Same(snapshot.NewIDSet(node.Cells...))
		for resource, table := range node.MemoryMap {
			unaccounted[resource] -= table.Reserved
		}
	}
	for _, bytes := range unaccounted {
		balances = balances && bytes == 0
	}
	if balances {
		return "", false
	}
	return "the NUMA nodes' accounts do not match the containers' entries", true
}

// blocks is in order, so that the same file gives the same words.
func (a memoryAssignments) blocks() (all []memoryBlock) {
	for _, uid := range slices.Sorted(maps.Keys(a)) {
		for _, name := range slices.Sorted(maps.Keys(a[uid])) {
			all = append(all, a[uid][name]...)
		}
	}
	return all
}
