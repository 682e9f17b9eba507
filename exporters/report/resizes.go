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

const maxChangeLines = 8

// ResizingPods lists the pods with an open resize, oldest resize first.
func ResizingPods(snap *snapshot.Snapshot) (pods []*snapshot.Pod) {
	for i := range snap.Pods {
		if snap.Pods[i].Resize != nil {
			pods = append(pods, &snap.Pods[i])
		}
	}
	slices.SortStableFunc(pods, func(a, b *snapshot.Pod) int { return a.Resize.Start.Compare(b.Resize.Start) })
	return pods
}

// StateCells has one cell for each of words.ExplainResize's explanations.
func StateCells(resize *snapshot.Resize) (cells []text.Cell) {
	if len(resize.States) == 0 {
		return []text.Cell{text.Plain("settling")}
	}
	for _, state := range resize.States {
		c := text.Plain(words.Setting(string(state.Name)))
		if state.Cause != "" && state.Cause != snapshot.CauseUnknown && state.Cause != snapshot.CauseOther {
			c.Text += ": " + words.Setting(string(state.Cause))
		}
		switch {
		case state.Name == snapshot.Infeasible || state.Name == snapshot.Error:
			c.Tone = text.ToneBad
		case state.Name == snapshot.Deferred || resize.Stuck:
			c.Tone = text.ToneWarn
		}
		cells = append(cells, c)
	}
	return cells
}

// ageWithin is the age of a resize or of one of its states. First sight gives only a lower bound.
func ageWithin(resize *snapshot.Resize, since, now time.Time) string {
	switch {
	case !resize.IsFirstSight(since):
		return words.Age(since, now)
	case now.Sub(since) < time.Second:
		return "an unknown time"
	default:
		return "at least " + words.Age(since, now)
	}
}

// OpenFor is the age of an open resize.
func OpenFor(resize *snapshot.Resize, snap *snapshot.Snapshot) text.Cell {
	if resize.Stuck {
		return text.Warn(ageWithin(resize, resize.Start, snap.TakenAt) + ", stuck")
	}
	return text.Plain(ageWithin(resize, resize.Start, snap.TakenAt))
}

// ChangeLines has a line for each container and resource, such as "app: cpu request 400m → 5, limit 800m → 5".
func ChangeLines(changes []snapshot.SizeChange) (lines []string) {
	for _, change := range changes {
		subject := partLabel(change.Container, change.Volume, false)
		for _, resourceName := range [...]string{snapshot.ResourceCPU, snapshot.ResourceMemory} {
			var steps []string
			for _, field := range snapshot.Fields() {
				from, to := change.Old[field], change.New[field]
				if field.Resource() == resourceName && from != to && to != snapshot.Unknown {
					kind := strings.TrimPrefix(field.String(), resourceName+"_")
					steps = append(steps, fmt.Sprintf("%s %s → %s", kind, words.Amount(field, from), words.Amount(field, to)))
				}
			}
			if len(steps) > 0 {
				lines = append(lines, fmt.Sprintf("%s: %s %s", subject, resourceName, strings.Join(steps, ", ")))
			}
		}
	}
	if rest := len(lines) - maxChangeLines; rest > 1 {
		return append(lines[:maxChangeLines], fmt.Sprintf("and %d more", rest))
	}
	return lines
}

func resizesSection(snap *snapshot.Snapshot) text.Section {
	section := text.Section{Title: "Resizes", Table: text.NewTable("Pod", "Open for", "State", "Change"), Notes: []string{lastReadText(snap, snapshot.SourcePods)}}
	for _, pod := range ResizingPods(snap) {
		section.Table.AddGroup([]text.Cell{text.Plain(pod.String()), OpenFor(pod.Resize, snap)}, ResizeRows(pod.Resize))
	}
	if !snap.KnowsPodStatus() {
		section.IfEmpty = "None seen, but pod status is not available, and most resizes show only there."
	}
	return section
}

func writeOpenResize(s *text.Screen, snap *snapshot.Snapshot, pod *snapshot.Pod) {
	resize := pod.Resize
	s.Blank()
	s.Line(text.Strong("Resize"), text.Plain(", open for "), OpenFor(resize, snap))
	s.Say(ChangeLines(resize.Changes)...)
	states := StateCells(resize)
	for i, e := range words.ExplainResize(resize) {
		var since text.Cell
		if i < len(resize.States) && !resize.States[i].Since.IsZero() {
			since = text.Faint(" (for " + ageWithin(resize, resize.States[i].Since, snap.TakenAt) + ")")
		}
		s.Blank()
		s.Line(text.Plain(text.Indent), states[i], since)
		s.Explain(text.Indent+text.Indent, e)
	}
	WriteRemedy(s, resize.Advice, pod.Status)
	s.Note(lastReadText(snap, snapshot.SourcePods))
}

// ResizeRows has a column of states and one of changes, and at least one row.
func ResizeRows(resize *snapshot.Resize) [][]text.Cell {
	return text.SideBySide(StateCells(resize), text.PlainCells(ChangeLines(resize.Changes)))
}
