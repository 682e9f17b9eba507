package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

// finding adds the words that only a report needs.
type finding struct{ snapshot.Finding }

// selectFindings never returns nil, which JSON would spell null.
func selectFindings(snap *snapshot.Snapshot, keep func(*snapshot.Finding) bool) []finding {
	selected := []finding{}
	for i := range snap.Findings {
		if keep(&snap.Findings[i]) {
			selected = append(selected, finding{snap.Findings[i]})
		}
	}
	return selected
}

func findingsOf(snap *snapshot.Snapshot) []finding {
	return selectFindings(snap, func(*snapshot.Finding) bool { return true })
}

// findingsOfPod includes the sources that are down, since they explain what is unknown of the pod.
func findingsOfPod(snap *snapshot.Snapshot, pod *snapshot.Pod) []finding {
	return selectFindings(snap, func(f *snapshot.Finding) bool { return f.Kind == snapshot.KindSourceDown || f.Concerns(pod.PodRef) })
}

// Where names the subject, for the page too.
func (f finding) Where() string { return strings.TrimSpace(f.Subject + " " + f.Container) }

func countConfirmed(findings []finding) (confirmed int) {
	for _, f := range findings {
		if f.Confirmed {
			confirmed++
		}
	}
	return confirmed
}

// besidesResizes is for the reports that give resizes a section of their own.
func besidesResizes(findings []finding) []finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return f.Kind == snapshot.KindResize })
}

// findingsSummary returns text such as "2 findings, 1 unconfirmed".
func findingsSummary(findings []finding) cell {
	confirmed := countConfirmed(findings)
	result := cell{words.Counted(confirmed, "finding"), toneBad}
	if confirmed == 0 {
		result = cell{"no findings", toneGood}
	}
	if unconfirmed := len(findings) - confirmed; unconfirmed > 0 {
		result.Text += fmt.Sprintf(", %d unconfirmed", unconfirmed)
		if confirmed == 0 {
			result.Tone = toneWarn
		}
	}
	return result
}

const unconfirmedNote = "Unconfirmed: this is normal for a moment, and a fault if it is still there in a minute."

// Status says how long a finding has stood, for the page too.
func (f finding) Status(now time.Time) string {
	switch {
	case !f.Confirmed:
		return "unconfirmed"
	case f.Since.IsZero():
		return ""
	default:
		return "for " + words.Age(f.Since, now)
	}
}

func (s *screen) findings(title string, findings []finding, now time.Time) {
	if len(findings) == 0 {
		return
	}
	s.heading(title)
	for i, f := range findings {
		if i > 0 {
			s.blank()
		}
		headline := cell{f.Title, toneBad}
		if !f.Confirmed {
			headline.Tone = toneWarn
		}
		var status cell
		if text := f.Status(now); text != "" {
			status = faint(" (" + text + ")")
		}
		s.line(plain(indent), cell{f.Where(), toneStrong}, plain(": "), headline, status)
		s.explain(indent+indent, f.Explanation)
	}
	if countConfirmed(findings) < len(findings) {
		s.blank()
		s.note(unconfirmedNote)
	}
}
