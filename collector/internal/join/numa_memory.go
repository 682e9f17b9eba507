package join

import (
	"maps"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// countMemory counts pinned memory and huge pages, before any other resource. Only the memory manager's state splits a
// block among its nodes.
func countMemory(counts numaCounts, pods []snapshot.Pod, allocatable []snapshot.MemoryBlock, manager *snapshot.CheckpointContents, inventory *polldata.Inventory) {
	for _, block := range allocatable {
		counts.of(block.Resource, block.NUMA).allocatable += block.Bytes
	}
	// The state keeps dead pods until the next admission, so it is of no use where nothing tells which those are.
	fromState := manager != nil && len(manager.PinnedByNode) > 0 && inventory.KnowsEveryUID
	if fromState {
		countPinnedInState(counts, manager, inventory)
	} else {
		countPinnedInList(counts, pods)
	}
	for _, ofResource := range counts {
		for _, count := range ofResource {
			count.assignedUnknown = count.assignedUnknown || (!fromState && !inventory.ListIsWhole)
			count.allocatableUnknown = len(allocatable) == 0
			count.free = max(count.allocatable-count.assigned, 0)
		}
	}
}

func countPinnedInState(counts numaCounts, manager *snapshot.CheckpointContents, inventory *polldata.Inventory) {
	pinned := slices.Clone(manager.PinnedByNode)
	for _, entry := range manager.Pods {
		if inventory.NodeUIDs[entry.UID] {
			continue
		}
		blocks := entry.Memory // a pod-level assignment includes its containers'
		if blocks == nil {
			for _, container := range entry.Containers {
				blocks = append(blocks, container.Memory...)
			}
		}
		for _, block := range blocks {
			// As the kubelet will: take what the first node has, and the rest from the next.
			for _, node := range block.NUMA.List() {
				account := snapshot.MemoryBlock{Resource: block.Resource, NUMA: snapshot.NewIDSet(node)}
				if i, found := slices.BinarySearchFunc(pinned, account, snapshot.MemoryBlock.Compare); found {
					share := min(block.Bytes, pinned[i].Bytes)
					pinned[i].Bytes -= share
					block.Bytes -= share
				}
			}
		}
	}
	for _, block := range pinned {
		// The state has a row for every page size, used on this machine or not.
		if block.Bytes > 0 {
			counts.of(block.Resource, block.NUMA).assigned = block.Bytes
		}
	}
}

func countPinnedInList(counts numaCounts, pods []snapshot.Pod) {
	for i := range pods {
		for _, block := range pods[i].Memory {
			for _, node := range block.NUMA.List() {
				count := counts.of(block.Resource, snapshot.NewIDSet(node))
				count.assigned += block.Bytes
				count.assignedUnknown = count.assignedUnknown || block.NUMA.Size() > 1
			}
		}
	}
}

// memoryGroups leaves out the dead pods of the manager's state, as the kubelet will before its next admission.
func memoryGroups(pods []snapshot.Pod, manager *snapshot.CheckpointContents, knowsEveryUID bool) (groups []snapshot.MemoryGroup) {
	if manager == nil || !knowsEveryUID {
		return nil
	}
	for _, node := range slices.Sorted(maps.Keys(manager.Groups)) {
		group := snapshot.MemoryGroup{NUMANode: node}
		for i := range pods {
			if entry := polldata.Entry(manager, pods[i].NodeUID); entry != nil && hasBlockOn(node, entry) {
				group.Group = manager.Groups[node]
				group.Pods = append(group.Pods, pods[i].PodRef)
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// hasBlockOn reports whether an entry, or one of its containers, has memory on a NUMA node.
func hasBlockOn(node int, entry *snapshot.CheckpointEntry) bool {
	for i := range entry.Containers {
		if hasBlockOn(node, &entry.Containers[i]) {
			return true
		}
	}
	return slices.ContainsFunc(entry.Memory, func(block snapshot.MemoryBlock) bool { return block.NUMA.Contains(node) })
}
