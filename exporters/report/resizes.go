package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

const maxChangeLines = 8

// resizingPods lists the pods with an open resize, oldest resize first.
func resizingPods(snap *snapshot.Snapshot) (pods []*snapshot.Pod) {
	for i := range snap.Pods {
		if snap.Pods[i].Resize != nil {
			pods = append(pods, &snap.Pods[i])
		}
	}
	slices.SortStableFunc(pods, func(a, b *snapshot.Pod) int { return a.Resize.Start.Compare(b.Resize.Start) })
	return pods
}

func noResizesText(snap *snapshot.Snapshot) string {
	if knowsPodStatus(snap) {
		return "None open."
	}
	return "None seen, but pod status is not available, and most resizes show only there."
}

// stateCells has one cell for each of words.ExplainResize's explanations.
func stateCells(resize *snapshot.Resize) (cells []cell) {
	if len(resize.States) == 0 {
		return []cell{plain("settling")}
	}
	for _, state := range resize.States {
		c := plain(words.Setting(string(state.Name)))
		if state.Cause != "" && state.Cause != snapshot.CauseUnknown && state.Cause != snapshot.CauseOther {
			c.Text += ": " + words.Setting(string(state.Cause))
		}
		switch {
		case state.Name == snapshot.Infeasible || state.Name == snapshot.Error:
			c.Tone = toneBad
		case state.Name == snapshot.Deferred || resize.Stuck:
			c.Tone = toneWarn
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

func openFor(resize *snapshot.Resize, snap *snapshot.Snapshot) cell {
	if resize.Stuck {
		return cell{ageWithin(resize, resize.Start, snap.TakenAt) + ", stuck", toneWarn}
	}
	return plain(ageWithin(resize, resize.Start, snap.TakenAt))
}

// changeLines has a line for each container and resource, such as "app: cpu request 400m → 5, limit 800m → 5".
func changeLines(changes []snapshot.SizeChange) (lines []string) {
	for _, change := range changes {
		subject := cmp.Or(change.Container, words.WholePod)
		if change.Volume != "" {
			subject = "volume " + change.Volume
		}
		for _, resourceName := range [...]string{snapshot.ResourceCPU, snapshot.ResourceMemory} {
			var steps []string
			for _, field := range snapshot.Fields() {
				if from, to := change.Old[field], change.New[field]; field.Resource() == resourceName && from != to && to != snapshot.Unknown {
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

func resizesTable(snap *snapshot.Snapshot) *table {
	t := newTable("Pod", "Open for", "State", "Change")
	for _, pod := range resizingPods(snap) {
		t.addGroup([]cell{plain(pod.String()), openFor(pod.Resize, snap)}, resizeRows(pod.Resize))
	}
	return t
}

// resizeRows has a column of states and one of changes, and at least one row.
func resizeRows(resize *snapshot.Resize) [][]cell {
	states, changes := stateCells(resize), changeLines(resize.Changes)
	rows := make([][]cell, max(len(states), len(changes)))
	for i := range rows {
		rows[i] = make([]cell, 2)
		if i < len(states) {
			rows[i][0] = states[i]
		}
		if i < len(changes) {
			rows[i][1] = plain(changes[i])
		}
	}
	return rows
}

// adviceLines has the sentences on a resize's room and owners, and the command that asks for what would fit.
func adviceLines(pod *snapshot.Pod) (sentences []string, patch string) {
	if advice := pod.Resize.Advice; advice != nil {
		sentences, patch = words.DescribeRoom(advice), advice.Patch
	}
	if owners := words.DescribeOwners(pod.Status); owners != "" {
		sentences = append(sentences, owners)
	}
	return sentences, patch
}

func (s *screen) advice(pod *snapshot.Pod) {
	sentences, patch := adviceLines(pod)
	if len(sentences) > 0 || patch != "" {
		s.blank()
	}
	for _, sentence := range sentences {
		s.say(sentence)
	}
	if patch != "" {
		s.say("To ask for what would be taken:")
		s.write(indent + indent + visible(patch)) // on one line, so that it can be copied
	}
}
