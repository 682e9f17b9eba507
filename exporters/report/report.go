// Package report words a snapshot for people: as text for a terminal, as JSON for their scripts, and as a web page.
package report

import "github.com/podresources/podresources-exporter/collector/snapshot"

// Options chooses a report's form.
type Options struct {
	JSON bool
	// Color adds ANSI colours to text. No meaning rests on them.
	Color bool
	// Wide adds columns and advice to the tables of a cluster.
	Wide bool
	// Namespace, if set, keeps a cluster's report to the pods in it.
	Namespace string
}

// source returns the zero Source, which is not up, for one that is not configured.
func source(snap *snapshot.Snapshot, name snapshot.SourceName) snapshot.Source {
	for _, s := range snap.Sources {
		if s.Name == name {
			return s
		}
	}
	return snapshot.Source{}
}

func knowsHolders(snap *snapshot.Snapshot) bool { return source(snap, snapshot.SourcePodResources).Up }

func knowsPods(snap *snapshot.Snapshot) bool {
	return knowsHolders(snap) || source(snap, snapshot.SourcePods).Up
}

func knowsPodStatus(snap *snapshot.Snapshot) bool {
	for i := range snap.Pods {
		if snap.Pods[i].Status != nil {
			return source(snap, snapshot.SourcePods).Up
		}
	}
	return len(snap.Pods) == 0 && source(snap, snapshot.SourcePods).Up
}
