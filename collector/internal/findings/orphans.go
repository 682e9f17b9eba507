package findings

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func orphansAreCurrent(n *node) bool { return n.Inventory.KnowsEveryUID }

// countOrphans counts each state file's entries of pods that have gone. They are normal, and so no finding.
func countOrphans(n *node, suspect suspectFunc) []snapshot.Finding {
	if !n.Inventory.KnowsEveryUID && !n.Pods.IsStale() {
		return nil
	}
	isKnown := func(nodeUID string) bool { return n.Pods.Value.ByNodeUID[nodeUID] != nil }
	if !n.HasStatus() { // a log directory outlives its pod
		listed := make(map[string]bool, len(n.Inventory.Pods))
		for _, pod := range n.Inventory.Pods {
			listed[pod.NodeUID] = true
		}
		isKnown = func(nodeUID string) bool { return listed[nodeUID] }
	}
	for _, reading := range n.Contents {
		file := reading.Value
		if file == nil {
			continue
		}
		orphans := 0
		for i := range file.Pods {
			if uid := file.Pods[i].UID; !isKnown(uid) {
				if suspicion, _ := suspect(key{file.File, uid}); suspicion.Confirmed {
					orphans++
				}
			}
		}
		if i := slices.IndexFunc(n.State.Checkpoints, func(state snapshot.Checkpoint) bool { return state.File == file.File }); i >= 0 {
			n.State.Checkpoints[i].Orphans = &orphans
		}
	}
	return nil
}
