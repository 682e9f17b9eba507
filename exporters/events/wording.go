package events

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

const (
	maxMessageRunes = 1000
	staleWarning    = "This cannot be checked now, because a source is down. "
	// seeReport stands in for a next step that is too long. Half of one could do harm.
	seeReport = "See kubectl podresources findings."
)

// wording is what a notice's Events say.
type wording struct {
	message, clearedMessage string
	// state and advice are only compared, to tell what has changed. Neither has the summary, whose figures can move.
	state, advice string
}

// word tells of the findings that share an ID, on a pod or, with none, on the node.
func word(snap *snapshot.Snapshot, pod *snapshot.PodRef, findings []*snapshot.Finding) (w wording) {
	var headlines, paragraphs []string
	if findings[0].Stale {
		w.message = staleWarning
	}
	room := (maxMessageRunes-len(w.message))/len(findings) - 1
	for _, finding := range findings {
		explanation := finding.Explanation
		if pod != nil {
			explanation = words.ExplainInNamespace(snap.State, finding, pod.Namespace)
		}
		title := printable(headline(finding, pod))
		step := printable(explanation.NextStep)
		headlines = append(headlines, title)
		paragraphs = append(paragraphs, paragraph(words.Sentence(title)+" "+printable(explanation.Summary), step, room))
		w.state += fmt.Sprintf("%q %q %q", finding.Title, finding.Severity, finding.About)
		w.advice += step
	}
	w.message += strings.Join(paragraphs, " ")
	w.clearedMessage = words.Clip("This no longer holds: "+strings.Join(headlines, ", and ")+".", maxMessageRunes-1)
	return w
}

func headline(finding *snapshot.Finding, pod *snapshot.PodRef) string {
	switch {
	case pod == nil:
		return finding.Subject + ": " + finding.Title
	case finding.Container != "":
		return "container " + finding.Container + ": " + finding.Title
	default:
		return finding.Title
	}
}

// paragraph fits what happened and the next step in so many characters. It never cuts the step.
func paragraph(what, step string, room int) string {
	if utf8.RuneCountInString(step) > room*3/4 {
		step = seeReport
	}
	if step != "" {
		step = " Next: " + step
	}
	return words.Clip(what, room-utf8.RuneCountInString(step)-1) + step
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}
