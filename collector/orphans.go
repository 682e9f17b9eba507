package collector

import (
	"cmp"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

type orphanKey struct{ file, nodeUID string }

// checkpointStates returns each state file's condition, with its count of orphans where a pod source can tell it.
func (n *node) checkpointStates(in *inputs, live []*snapshot.Pod) []snapshot.Checkpoint {
	if in.files == nil {
		return nil
	}
	isKnown := func(nodeUID string) bool { return n.pods.byNodeUID[nodeUID] != nil }
	if in.names != nil { // a log directory outlives its pod
		listed := make(map[string]bool, len(live))
		for _, pod := range live {
			listed[pod.NodeUID] = true
		}
		isKnown = func(nodeUID string) bool { return listed[nodeUID] }
	}
	canTell := in.hasStatus || (in.names != nil && in.listing != nil)
	states := make([]snapshot.Checkpoint, len(in.files))
	for role, file := range in.files {
		states[role] = file.Checkpoint
		data := in.shown[role]
		if data == nil || !canTell {
			continue
		}
		orphans := 0
		for i := range data.Pods {
			if uid := data.Pods[i].UID; !isKnown(uid) && n.orphans.Note(orphanKey{file.File, uid}).Confirmed {
				orphans++
			}
		}
		states[role].Orphans = &orphans
	}
	slices.SortFunc(states, func(a, b snapshot.Checkpoint) int { return cmp.Compare(a.File, b.File) })
	return states
}
