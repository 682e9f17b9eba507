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

// lastReadText is the warning for a source's last good data. It is empty while the source is up.
func lastReadText(snap *snapshot.Snapshot, name snapshot.SourceName) string {
	source := snapshot.FindSource(snap.Sources, name)
	if source.Up || source.LastSuccess.IsZero() {
		return ""
	}
	return "This may have changed: the " + string(name) + " source was last read " + words.Age(source.LastSuccess, snap.TakenAt) + " ago."
}

// surround puts words around a phrase, unless that is empty.
func surround(before, phrase, after string) string {
	if phrase == "" {
		return ""
	}
	return before + phrase + after
}
