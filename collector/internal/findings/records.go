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
		parts := finding.timedParts()
		parts = parts[:min(len(parts), 1+spareParts)]
		spareParts -= len(parts) - 1
		saved.Confirmed = append(saved.Confirmed, finding.record(parts))
	}
	return saved
}

func (d *dated) record(parts []datedPart) records.Finding {
	record := records.Finding{
		Finding: d.Finding, SeenWith: d.seenWith, RootSince: d.rootSince, RestsOnNode: d.restsOnNode,
		Unnamed: d.unnamed, ForgetMark: d.forgetMark,
	}
	record.Finding.Stale = false // the next exporter decides that, and an outage is then no change
	if d.Kind == snapshot.KindDrift {
		record.Expected = new(d.expected)
	}
	for _, part := range parts {
		record.Parts = append(record.Parts, records.FindingPart{Name: part.name, Since: part.Since})
	}
	return record
}

// Restore takes what an earlier exporter saved, before the first Update. It returns the findings as they were then.
func (f *Finder) Restore(saved records.Findings, savedAt time.Time) (restored []snapshot.Finding) {
	for i := range min(len(saved.Confirmed), maxSavedFindings) {
		if record := &saved.Confirmed[i]; isSound(record) {
			finding := restoreFinding(record)
			f.last.findings = append(f.last.findings, finding)
			restored = append(restored, finding.Finding)
		}
	}
	f.memoryHighs = saved.MemoryHighs
	f.overdue = slices.DeleteFunc(slices.Clone(saved.OverdueResizes), func(resize overdueResize) bool {
		return resize.Pod.Name == "" || resize.Since.IsZero() || resize.Since.After(savedAt)
	})
	f.config = saved.KubeletConfig
	return restored
}

// isSound refuses a kind that this release does not know, and a record that no check could have made.
func isSound(record *records.Finding) bool {
	finding := &record.Finding
	rule := finding.Kind.Rule()
	if rule.Kind == "" || finding.ID != rule.Identify(finding) || (rule.OneForEachAbout && len(finding.About) != 1) {
		return false
	}
	return finding.Confirmed && slices.Contains(snapshot.Severities(), finding.Severity) && len(record.Parts) > 0 && record.Unnamed >= 0
}

func restoreFinding(record *records.Finding) dated {
	finding := dated{Finding: record.Finding, seenWith: record.SeenWith, rootSince: record.RootSince, restsOnNode: record.RestsOnNode, isRestored: true}
	finding.evidence = evidence{unnamed: record.Unnamed, forgetMark: record.ForgetMark}
	if record.Expected != nil {
		finding.expected = *record.Expected
	}
	for _, part := range record.Parts {
		finding.parts = append(finding.parts, datedPart{part.Name, snapshot.Suspicion{Since: part.Since, Confirmed: true}})
		finding.FirstSeen = polldata.Earliest(finding.FirstSeen, part.Since)
	}
	return finding
}
