package findings

import (
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// These bound the state file when one fault touches every pod or device. What is left out is confirmed anew.
const (
	maxSavedFindings = 512
	maxSavedParts    = 8192
)

// Records returns what the next exporter needs to go on with the same findings.
func (f *Finder) Records() records.Findings {
	saved := records.Findings{OverdueResizes: f.overdue, MemoryHighs: f.memoryHighs, KubeletConfig: f.config}
	spareParts := maxSavedParts
	for i := range f.last.findings {
		finding := &f.last.findings[i]
		if !finding.Confirmed || i == maxSavedFindings {
			break
		}
		kept := finding.record
		kept.Stale = false // the next exporter decides that, and an outage is then no change
		kept.Parts = kept.Parts[:min(len(kept.Parts), maxTimedParts, 1+spareParts)]
		spareParts -= len(kept.Parts) - 1
		saved.Confirmed = append(saved.Confirmed, kept)
	}
	return saved
}

// Restore takes what an earlier exporter saved, before the first Update. It returns the findings as they were then.
func (f *Finder) Restore(saved records.Findings, savedAt time.Time) (restored []snapshot.Finding) {
	for i := range min(len(saved.Confirmed), maxSavedFindings) {
		finding := dated{record: saved.Confirmed[i], isRestored: true}
		if !finding.isSound() {
			continue
		}
		for _, part := range finding.Parts {
			finding.FirstSeen = polldata.Earliest(finding.FirstSeen, part.Since)
		}
		f.last.findings = append(f.last.findings, finding)
		restored = append(restored, finding.Finding)
	}
	f.memoryHighs = saved.MemoryHighs
	f.overdue = slices.DeleteFunc(slices.Clone(saved.OverdueResizes), func(resize overdueResize) bool {
		return resize.Pod.Name == "" || resize.Since.IsZero() || resize.Since.After(savedAt)
	})
	f.config = saved.KubeletConfig
	return restored
}

// isSound refuses a kind that this release does not know, and a record that no check could have made.
func (d *dated) isSound() bool {
	rule := d.Kind.Rule()
	if rule.Kind == "" || d.ID != rule.Identify(&d.Finding) || (rule.OneForEachAbout && len(d.About) != 1) {
		return false
	}
	return d.Confirmed && slices.Contains(snapshot.Severities(), d.Severity) && len(d.Parts) > 0 && d.Unnamed >= 0
}
