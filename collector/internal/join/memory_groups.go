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
	for _, entry := range manager.Pods {
		for _, holder := range append([]snapshot.CheckpointEntry{entry}, entry.Containers...) {
			for _, block := range holder.Memory {
				pinnedOn[entry.UID] = pinnedOn[entry.UID].With(block.NUMA)
			}
		}
	}
	for _, node := range slices.Sorted(maps.Keys(manager.Groups)) {
		group := snapshot.MemoryGroup{NUMANode: node}
		for i := range pods {
			if pinnedOn[pods[i].NodeUID].Contains(node) {
				group.Group, group.Pods = manager.Groups[node], append(group.Pods, pods[i].PodRef)
			}
		}
		groups = append(groups, group)
	}
	return groups
}
