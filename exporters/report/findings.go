package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/text"
	"github.com/podresources/podresources-exporter/internal/words"
)

// Finding adds the words that only a report needs.
type Finding struct{ snapshot.Finding }

// selectFindings never returns nil, which JSON would spell null.
func selectFindings(snap *snapshot.Snapshot, keep func(*snapshot.Finding) bool) []Finding {
	selected := []Finding{}
	for i := range snap.Findings {
		if keep(&snap.Findings[i]) {
			selected = append(selected, Finding{snap.Findings[i]})
		}
	}
	return selected
}

func FindingsOf(snap *snapshot.Snapshot) []Finding {
	return selectFindings(snap, func(*snapshot.Finding) bool { return true })
}

// findingsOfPod includes the sources that are down, since they explain what is unknown of the pod.
func findingsOfPod(snap *snapshot.Snapshot, pod *snapshot.Pod) []Finding {
	return selectFindings(snap, func(f *snapshot.Finding) bool { return f.Kind == snapshot.KindSourceDown || f.Concerns(pod.PodRef) })
}

// Where names the subject, for the page too.
func (f Finding) Where() string { return strings.TrimSpace(f.Subject + " " + f.Container) }

func CountConfirmed(findings []Finding) (confirmed int) {
	for _, f := range findings {
		if f.Confirmed {
			confirmed++
		}
	}
	return confirmed
}

// BesidesResizes is for the reports that give resizes a section of their own.
func BesidesResizes(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Kind == snapshot.KindResize })
}

// FindingsSummary returns text such as "2 findings, 1 unconfirmed".
func FindingsSummary(findings []Finding) text.Cell {
	confirmed := CountConfirmed(findings)
	result := text.Bad(words.Counted(confirmed, "finding"))
	if confirmed == 0 {
		result = text.Good("no findings")
	}
	if unconfirmed := len(findings) - confirmed; unconfirmed > 0 {
		result.Text += fmt.Sprintf(", %d unconfirmed", unconfirmed)
		if confirmed == 0 {
			result.Tone = text.ToneWarn
		}
	}
	return result
}

const UnconfirmedNote = "Unconfirmed: this is normal for a moment, and a fault if it is still there in a minute."

// Status says how long a finding has stood, for the page too.
func (f Finding) Status(now time.Time) string {
	switch {
	case !f.Confirmed:
		return "unconfirmed"
	case f.Since.IsZero():
		return ""
	default:
		return "for " + words.Age(f.Since, now)
	}
}

func writeFindings(s *text.Screen, title string, findings []Finding, now time.Time) {
	if len(findings) == 0 {
		return
	}
	s.Heading(title)
	for i, f := range findings {
		if i > 0 {
			s.Blank()
		}
		headline := text.Bad(f.Title)
		if !f.Confirmed {
			headline.Tone = text.ToneWarn
		}
		var status text.Cell
		if phrase := f.Status(now); phrase != "" {
			status = text.Faint(" (" + phrase + ")")
		}
		s.Line(text.Plain(text.Indent), text.Strong(f.Where()), text.Plain(": "), headline, status)
		s.Explain(text.Indent+text.Indent, f.Explanation)
	}
	if CountConfirmed(findings) < len(findings) {
		s.Blank()
		s.Note(UnconfirmedNote)
	}
}
