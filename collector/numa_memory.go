package collector

import (
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// countMemory counts pinned memory and huge pages. Only the memory manager's state splits a block among its nodes.
func countMemory(counted *tallies, pods []snapshot.Pod, allocatable []snapshot.MemoryBlock, manager *snapshot.CheckpointContents, isLive func(string) bool, listIsWhole bool) {
	touched := map[*tally]bool{}
	of := func(resource string, numa snapshot.IDSet) *tally {
		tally := counted.of(resource, numa)
		touched[tally] = true
		return tally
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
	for tally := range touched {
		tally.assignedUnknown = tally.assignedUnknown || (!fromState && !listIsWhole)
		tally.allocatableUnknown = len(allocatable) == 0
		tally.free = max(tally.allocatable-tally.assigned, 0)
	}
}

func countPinnedInState(of func(string, snapshot.IDSet) *tally, manager *snapshot.CheckpointContents, isLive func(string) bool) {
	pinned := map[accountKey]int64{}
	for _, block := range manager.PinnedByNode {
		pinned[accountKey{block.Resource, block.NUMA.String()}] = block.Bytes
	}
	for _, entry := range manager.Pods {
		if isLive(entry.UID) {
			continue
		}
		blocks := entry.Memory // a pod-level assignment includes its containers'
		for i := 0; entry.Memory == nil && i < len(entry.Containers); i++ {
			blocks = append(blocks, entry.Containers[i].Memory...)
		}
		for _, block := range blocks {
			// As the kubelet will: take what the first node has, and the rest from the next.
			for _, node := range block.NUMA.List() {
				key := accountKey{block.Resource, snapshot.NewIDSet(node).String()}
				share := min(block.Bytes, pinned[key])
				pinned[key], block.Bytes = pinned[key]-share, block.Bytes-share
			}
		}
	}
	for _, block := range manager.PinnedByNode {
		// The state has a row for every page size, used on this machine or not.
		if bytes := pinned[accountKey{block.Resource, block.NUMA.String()}]; bytes > 0 {
			of(block.Resource, block.NUMA).assigned = bytes
		}
	}
}

func countPinnedInList(of func(string, snapshot.IDSet) *tally, pods []snapshot.Pod) {
	for i := range pods {
		for _, block := range pods[i].Memory {
			for _, node := range block.NUMA.List() {
				tally := of(block.Resource, snapshot.NewIDSet(node))
				tally.assigned += block.Bytes
				tally.assignedUnknown = tally.assignedUnknown || block.NUMA.Size() > 1
			}
		}
	}
}
