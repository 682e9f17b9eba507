package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
)

// Rule says how the findings of one kind are judged.
type Rule struct {
	Kind FindingKind
	// Raised is the severity of a finding that its check calls worse than usual, if the kind has such.
	Severity, Raised Severity
	// Wait is how long a finding must be seen in every poll before it is confirmed.
	Wait time.Duration
	// MeasuredOver is how long a new exporter must measure before it can clear a finding of the last one.
	MeasuredOver time.Duration
	// While one of the sources in Needs is down, no finding is confirmed and none clears. With one in NeedsToClear, none clears.
	Needs, NeedsToClear []SourceName
	// OneForEachAbout makes About a part of a finding's ID. Without it, About can change while the finding lasts.
	OneForEachAbout bool
	// InfoIsNote means that a finding with the severity Info changes no exit code and gets no Event.
	InfoIsNote bool
	// EventAfter keeps a finding that is common for a moment out of the Events, although it is confirmed.
	EventAfter time.Duration
}

// The state files that a Rule can need. Each fails apart from the others, and from their directory.
const (
	FileOfCPUs SourceName = "cpu_manager_state"
	// FilesOfSizes are the allocation and the actuation checkpoint.
	FilesOfSizes SourceName = "allocated_pods_state"
	// FileOfSubject is the one that the finding is about.
	FileOfSubject SourceName = "its file"
)

// Rule returns a kind's row, which is empty for a kind that this release does not know.
func (k FindingKind) Rule() Rule {
	for _, rule := range Rules() {
		if rule.Kind == k {
			return rule
		}
	}
	return Rule{}
}

// Identify returns a finding's ID.
func (r *Rule) Identify(f *Finding) string {
	parts := []string{string(r.Kind), f.Subject, f.Container, f.Resource}
	for _, pod := range f.AllPods() {
		parts = append(parts, pod.String(), pod.UID)
	}
	if r.OneForEachAbout {
		parts = append(parts, f.About...)
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:10])
}
