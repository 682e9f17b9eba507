package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

const maxRecentResizes = 10

// writeRecentResizes lists a pod's closed resizes, and says how far back the list goes.
func writeRecentResizes(s *text.Screen, snap *snapshot.Snapshot, pod *snapshot.Pod) {
	recent := snap.RecentResizesOf(pod.String())
	unseen := unseenResizeText(snap, pod)
	if snap.RecentSince.IsZero() && unseen == nil {
		return
	}
	s.Heading("Recent resizes")
	for i := range recent[:min(len(recent), maxRecentResizes)] {
		writeClosedResize(s, snap, &recent[i], pod)
	}
	if older := len(recent) - maxRecentResizes; older > 0 {
		s.Say(fmt.Sprintf("And %d older, which --output=json lists.", older))
	}
	s.Say(unseen...)
	since := "since " + snap.RecentSince.UTC().Format("2006-01-02 15:04:05 MST") + ", " + words.Age(snap.RecentSince, snap.TakenAt) + " ago."
	switch {
	case snap.RecentSince.IsZero():
	case !snap.HasPodStatus || (len(recent) == 0 && snap.TakenAt.Sub(snap.RecentSince) < time.Second):
		s.Note("Only an exporter that has been watching pod status can list the resizes that have ended.")
	case len(recent) == 0:
		s.Note("The exporter has seen none end. It has been looking " + since)
	default:
		s.Note("The exporter has been looking " + since)
	}
}

func writeClosedResize(s *text.Screen, snap *snapshot.Snapshot, resize *snapshot.ClosedResize, pod *snapshot.Pod) {
	const margin = text.Indent + text.Indent
	remarks := surround(", asked for by ", words.Name(resize.AskedBy), "")
	if resize.Pod != pod.PodRef {
		remarks += ", on an earlier pod of this name"
	}
	s.Line(text.Plain(text.Indent+words.Age(resize.End, snap.TakenAt)+" ago: "), text.Strong(string(resize.Outcome)), text.Plain(" after "+DurationText(resize)), text.Faint(remarks))
	s.Paragraphs(margin, text.TonePlain, ChangeLines(resize.Changes)...)
	for _, phrase := range words.Ending(resize.Ending) {
		s.Paragraph(margin, text.Plain(words.Sentence(phrase)))
	}
	if len(resize.Restarted) > 0 {
		s.Paragraph(margin, text.Plain("It restarted "+words.Names(resize.Restarted)+", as the resizePolicy asks."))
	}
	for _, then := range resize.Aftermath[:min(len(resize.Aftermath), words.MaxNamesInSentence)] {
		s.Paragraph(margin+words.Age(resize.End, then.At)+" later: ", ConsequenceCell(then))
	}
	if len(resize.Aftermath) == 0 && resize.Outcome == snapshot.Completed {
		s.Paragraph(margin, text.Faint(noHarmText(snap, resize)))
	}
}

// noHarmText is for a completed resize that has led to no confirmed finding.
func noHarmText(snap *snapshot.Snapshot, resize *snapshot.ClosedResize) string {
	const cannotTell = "Whether harm followed cannot be told: "
	switch {
	case snap.MayBeHarmful(resize):
		return "The pod has a finding in which this resize may have a part."
	case slices.Contains(resize.BlindSpots, snapshot.BlindKilledBefore):
		return cannotTell + "a container was OOM-killed after it, and also before it."
	case slices.Contains(resize.BlindSpots, snapshot.BlindOutage) || !snap.KnowsPodStatus():
		return cannotTell + "for a time no exporter had the pod's status."
	case slices.Contains(resize.BlindSpots, snapshot.BlindCgroups):
		return cannotTell + "without the pod's cgroups, throttling, waiting and kills of child processes do not show."
	case slices.Contains(resize.BlindSpots, snapshot.BlindPressure):
		return "No harm was seen to follow. Waiting for CPU or memory could not be seen, for lack of the kernel's pressure figures."
	default:
		return "No harm was seen to follow."
	}
}

// DurationText words how long a closed resize was open.
func DurationText(resize *snapshot.ClosedResize) string {
	length := words.Age(resize.Start, resize.End)
	switch {
	case resize.Undated && resize.EndUnseen:
		return "an unknown time"
	case resize.Undated:
		return "at least " + length
	case resize.EndUnseen:
		return "at most " + length
	default:
		return length
	}
}

// ConsequenceCell words one thing that followed a resize.
func ConsequenceCell(then snapshot.Consequence) text.Cell {
	cell := text.Plain(cmp.Or(then.Container, words.WholePod) + ": " + then.Title)
	if then.Severity != snapshot.Info {
		cell.Tone = text.ToneWarn
	}
	return cell
}

// unseenResizeText has what the pod itself tells of a last resize that ended before the exporter began to look.
func unseenResizeText(snap *snapshot.Snapshot, pod *snapshot.Pod) (sentences []string) {
	askedAt, unseen := snap.UnseenResize(pod)
	if !unseen {
		return nil
	}
	asked := "The pod says that its last resize was asked for " + words.Age(askedAt, snap.TakenAt) + " ago"
	asked += surround(", by ", words.Name(pod.Status.ResizeAskedBy), "")
	sentences = []string{asked + ". The size before that is unknown."}
	for i := range pod.Containers {
		if c := &pod.Containers[i]; c.WasKilledSoonAfter(askedAt) && len(sentences) <= words.MaxNamesInSentence {
			sentences = append(sentences, "The container "+c.Name+" was OOM-killed "+words.Age(askedAt, c.LastOOMKill)+" later. "+
				"If that resize lowered its memory limit, raise it again.")
		}
	}
	return sentences
}
