// Package report words one node's snapshot: as text for a terminal, and as JSON for scripts.
package report

import (
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// Options chooses a report's form.
type Options struct {
	JSON bool
	// Color adds ANSI colours to text. No meaning rests on them.
	Color bool
	// PodAlone is for a snapshot that was made from one pod's object, with no exporter. Pod then says nothing of the node.
	PodAlone bool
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

// lastReadText is the warning for a source's last good data. It is empty while the source is up.
func lastReadText(snap *snapshot.Snapshot, name snapshot.SourceName) string {
	source := Source(snap, name)
	if source.Up || source.LastSuccess.IsZero() {
		return ""
	}
	return "This may have changed: the " + string(name) + " source was last read " + words.Age(source.LastSuccess, snap.TakenAt) + " ago."
}
