package join

import (
	"maps"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// countMemory counts pinned memory and huge pages. Only the memory manager's state splits a block among its nodes.
func countMemory(counts numaCounts, pods []snapshot.Pod, allocatable []snapshot.MemoryBlock, manager *snapshot.CheckpointContents, isLive func(string) bool, listIsWhole bool) {
	touched := map[*numaCount]bool{}
	of := func(resource string, numa snapshot.IDSet) *numaCount {
		count := counts.of(resource, numa)
		touched[count] = true
		return count
	}
	for _, block := range allocatable {
		of(block.Resource, block.NUMA).allocatable += block.Bytes
	}
	// The state keeps dead pods until the next admission, so it is of no use where nothing tells which those are.
	fromState := manager != nil && len(manager.PinnedByNode) > 0 && isLive != nil
	if fromState {
		countPinnedInState(of, manager, isLive)
	} else {
		countPinnedInList(of, pods)
	}
	for count := range touched {
		count.assignedUnknown = count.assignedUnknown || (!fromState && !listIsWhole)
		count.allocatableUnknown = len(allocatable) == 0
		count.free = max(count.allocatable-count.assigned, 0)
	}
}

func countPinnedInState(of func(string, snapshot.IDSet) *numaCount, manager *snapshot.CheckpointContents, isLive func(string) bool) {
	pinned := slices.Clone(manager.PinnedByNode)
	for _, entry := range manager.Pods {
		if isLive(entry.UID) {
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
			of(block.Resource, block.NUMA).assigned = block.Bytes
		}
	}
}

func countPinnedInList(of func(string, snapshot.IDSet) *numaCount, pods []snapshot.Pod) {
	for i := range pods {
		for _, block := range pods[i].Memory {
			for _, node := range block.NUMA.List() {
				count := of(block.Resource, snapshot.NewIDSet(node))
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
	pinnedOn := make(map[string]snapshot.IDSet, len(manager.Pods))
	pin := func(uid string, blocks []snapshot.MemoryBlock) {
		for _, block := range blocks {
			pinnedOn[uid] = pinnedOn[uid].With(block.NUMA)
		}
	}
	for i := range manager.Pods {
		entry := &manager.Pods[i]
		pin(entry.UID, entry.Memory)
		for j := range entry.Containers {
			pin(entry.UID, entry.Containers[j].Memory)
		}
	}
	for _, node := range slices.Sorted(maps.Keys(manager.Groups)) {
		group := snapshot.MemoryGroup{NUMANode: node}
		for i := range pods {
			if pinnedOn[pods[i].NodeUID].Contains(node) {
				group.Group = manager.Groups[node]
				group.Pods = append(group.Pods, pods[i].PodRef)
			}
		}
		groups = append(groups, group)
	}
	return groups
}
