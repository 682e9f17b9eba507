package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// Finding adds the words that only a report needs.
type Finding struct{ snapshot.Finding }

// FindingsOf returns a node's findings, worst first. It never returns nil, which JSON would spell null.
func FindingsOf(snap *snapshot.Snapshot) []Finding {
	findings := make([]Finding, len(snap.Findings))
	for i := range findings {
		findings[i].Finding = snap.Findings[i]
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return snapshot.WorstFirst(&a.Finding, &b.Finding) })
	return findings
}

// findingsOfPod includes the node's outages, since they explain what is unknown of the pod, and the eviction of an
// earlier pod of its name, since that alert leads here.
func findingsOfPod(snap *snapshot.Snapshot, pod *snapshot.Pod) []Finding {
	return slices.DeleteFunc(FindingsOf(snap), func(f Finding) bool {
		isOutage := f.Kind == snapshot.KindSourceDown || f.Kind == snapshot.KindKubeletNotStarting
		isEviction := f.Kind == snapshot.KindEvictedAfterResize && f.Subject == pod.String()
		return !isOutage && !isEviction && !f.Concerns(pod.PodRef)
	})
}

// splitNotes parts the faults from the notes.
func splitNotes(findings []Finding) (faults, notes FindingList) {
	faults.Title = "Findings"
	notes.Title = "Notes"
	for _, f := range findings {
		if f.IsNote() {
			notes.Findings = append(notes.Findings, f)
		} else {
			faults.Findings = append(faults.Findings, f)
		}
	}
	return faults, notes
}

// besidesResizes is for the reports that give resizes a section of their own.
func besidesResizes(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Kind == snapshot.KindResize })
}

// FindingsSummary returns text such as "2 findings, 1 unconfirmed, 1 note".
func FindingsSummary(findings []Finding) text.Cell {
	var confirmed, unconfirmed, notes int
	for _, f := range findings {
		switch {
		case f.IsNote():
			notes++
		case f.Confirmed:
			confirmed++
		default:
			unconfirmed++
		}
	}
	summary := text.Bad(words.Counted(confirmed, "finding"))
	if confirmed == 0 {
		summary = text.Good("no findings")
	}
	if unconfirmed > 0 {
		summary.Text += fmt.Sprintf(", %d unconfirmed", unconfirmed)
		if confirmed == 0 {
			summary.Tone = text.ToneWarn
		}
	}
	if notes > 0 {
		summary.Text += ", " + words.Counted(notes, "note")
	}
	return summary
}

// Where names the subject.
func (f Finding) Where() string { return strings.TrimSpace(f.Subject + " " + f.Container) }

// Label is the severity, or "note".
func (f Finding) Label() text.Cell {
	switch {
	case f.IsNote():
		return text.Faint("note")
	case f.Severity == snapshot.Critical:
		return text.Bad(string(f.Severity))
	case f.Severity == snapshot.Warning:
		return text.Warn(string(f.Severity))
	default:
		return text.Plain(string(f.Severity))
	}
}

// Status says how long the finding has stood, and whether it is unconfirmed or stale.
func (f Finding) Status(now time.Time) string {
	if !f.Confirmed {
		return "unconfirmed"
	}
	var parts []string
	if !f.Since.IsZero() {
		parts = append(parts, "for "+words.Age(f.Since, now))
	}
	if f.Stale {
		parts = append(parts, "stale")
	}
	return strings.Join(parts, ", ")
}

// FindingList is some findings under a heading.
type FindingList struct {
	Title    string
	Findings []Finding
}

// Legend explains the statuses that the findings have.
func (l FindingList) Legend() (sentences []string) {
	if slices.ContainsFunc(l.Findings, func(f Finding) bool { return !f.Confirmed }) {
		sentences = append(sentences, "Unconfirmed: this is normal for a moment, and is confirmed if it is still there in a minute.")
	}
	if slices.ContainsFunc(l.Findings, func(f Finding) bool { return f.Stale }) {
		sentences = append(sentences, "Stale: this was so when it was last checked, and a source that the check needs is down now.")
	}
	return sentences
}

func (l FindingList) write(s *text.Screen, now time.Time) {
	if len(l.Findings) == 0 {
		return
	}
	s.Heading(l.Title)
	for i, f := range l.Findings {
		if i > 0 {
			s.Blank()
		}
		status := text.Faint(surround(" (", f.Status(now), ")"))
		label := f.Label()
		s.Line(text.Plain(text.Indent+"["), label, text.Plain("] "), text.Strong(f.Where()), text.Plain(": "), text.Cell{Text: f.Title, Tone: label.Tone}, status)
		s.Explain(text.Indent+text.Indent, f.Explanation)
		f.Remedy().write(s, text.Indent+text.Indent)
	}
	s.NotesUnder("", l.Legend()...)
}
