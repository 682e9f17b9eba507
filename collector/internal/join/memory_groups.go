package join

import (
	"maps"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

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
