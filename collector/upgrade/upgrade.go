// Package upgrade gives a snapshot that an older release made, or that a program built, what a new one would have.
package upgrade

import (
	"cmp"

	"github.com/podresources/podresources-exporter/collector/internal/findings"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Snapshot returns a snapshot with a state and its findings, which is the same one if it has both.
func Snapshot(snap *snapshot.Snapshot) *snapshot.Snapshot {
	if snap.State != nil && snap.Findings != nil {
		return snap
	}
	upgraded := *snap
	upgraded.State = new(*cmp.Or(snap.State, &snapshot.State{}))
	upgraded.Findings = findings.Recorded(&upgraded)
	return &upgraded
}
