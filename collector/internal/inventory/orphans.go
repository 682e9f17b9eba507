package inventory

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
)

// orphanWait lets a new pod's entry come before the pod does.
const orphanWait = 30 * time.Second

// stateEntry is one pod in one state file.
type stateEntry struct{ file, nodeUID string }

// countOrphans counts each state file's entries of pods that have gone. Stale pods keep the count, and add nothing to it.
func (k *Keeper) countOrphans(in *polldata.Inputs, inventory *polldata.Inventory) map[string]int {
	before, counts := k.orphanedSince, map[string]int{}
	k.orphanedSince = map[stateEntry]time.Time{}
	if !inventory.KnowsEveryUID && !in.Pods.IsStale() {
		return nil
	}
	isKnown := func(nodeUID string) bool { return in.SourcePod(nodeUID) != nil }
	if !in.HasStatus() { // a log directory outlives its pod
		isKnown = func(nodeUID string) bool { return inventory.NodeUIDs[nodeUID] }
	}
	for _, reading := range in.Contents {
		file := reading.Value
		if file == nil {
			continue
		}
		counts[file.File] = 0
		for i := range file.Pods {
			entry := stateEntry{file.File, file.Pods[i].UID}
			since := polldata.SinceWhen(!isKnown(entry.nodeUID), before[entry], in.Now)
			switch due := polldata.After(since, orphanWait); {
			case since.IsZero():
			case !in.Now.Before(due):
				k.orphanedSince[entry] = since
				counts[file.File]++
			case inventory.KnowsEveryUID:
				k.orphanedSince[entry] = since
				k.deadline = polldata.Earliest(k.deadline, due)
			}
		}
	}
	return counts
}
