package events

import (
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// addEnding takes the snapshot in which a notice has cleared. For a resize, it adds how that ended to what will be said.
func (n *notice) addEnding(snap *snapshot.Snapshot) {
	if n.kind != snapshot.KindResize || n.pod == nil {
		return
	}
	ending := n.endingOfResize(snap)
	n.outlastsPod = ending.EndedBy == snapshot.PodEvicted || ending.EndedBy == snapshot.PodPreempted
	sentences := []string{n.clearedMessage}
	for _, phrase := range words.EndingInNamespace(ending) {
		sentences = append(sentences, words.Sentence(printable(phrase)))
	}
	n.clearedMessage = words.Clip(strings.Join(sentences, " "), maxMessageRunes-1)
}

// endingOfResize also looks at an open resize, since the finding of one that goes through clears before it closes.
func (n *notice) endingOfResize(snap *snapshot.Snapshot) snapshot.Ending {
	for i := range snap.RecentResizes {
		if closed := &snap.RecentResizes[i]; closed.Pod == *n.pod && !closed.End.Before(n.firstSeen) {
			return closed.Ending
		}
	}
	if pod := snap.Pod(*n.pod); pod != nil && pod.Resize != nil {
		return snapshot.Ending{Preempted: pod.Resize.Preempted}
	}
	return snapshot.Ending{}
}
