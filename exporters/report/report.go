// Package report words one node's snapshot: as text for a terminal, and as JSON for scripts.
package report

import "github.com/podresources/podresources-exporter/collector/snapshot"

// Options chooses a report's form.
type Options struct {
	JSON bool
	// Color adds ANSI colours to text. No meaning rests on them.
	Color bool
}

// Source returns the zero Source, which is not up, for one that is not configured.
func Source(snap *snapshot.Snapshot, name snapshot.SourceName) snapshot.Source {
	for _, s := range snap.Sources {
		if s.Name == name {
			return s
		}
	}
	return snapshot.Source{}
}

func knowsHolders(snap *snapshot.Snapshot) bool { return Source(snap, snapshot.SourcePodResources).Up }

func knowsPods(snap *snapshot.Snapshot) bool {
	return knowsHolders(snap) || Source(snap, snapshot.SourcePods).Up
}

func knowsPodStatus(snap *snapshot.Snapshot) bool {
	for i := range snap.Pods {
		if snap.Pods[i].Status != nil {
			return Source(snap, snapshot.SourcePods).Up
		}
	}
	return len(snap.Pods) == 0 && Source(snap, snapshot.SourcePods).Up
}
