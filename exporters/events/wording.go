package events

import (
	"fmt"
	"slices"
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
	clean := func(text string) string { return printable(hideForeignPods(text, snap, pod, findings[0].Pods)) }
	var headlines, parts []string
	if findings[0].Stale {
		w.message = staleWarning
	}
	room := (maxMessageRunes-len(w.message))/len(findings) - 1
	for _, finding := range findings {
		title, step := clean(headline(finding, pod)), finding.NextStep
		if pod != nil {
			step = words.NextStepInNamespace(finding)
		}
		step = clean(step)
		headlines, parts = append(headlines, title), append(parts, paragraph(words.Sentence(title)+" "+clean(finding.Summary), step, room))
		w.state += fmt.Sprintf("%q %q %q", finding.Title, finding.Severity, finding.About)
		w.advice += step
	}
	w.message += strings.Join(parts, " ")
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

// hideForeignPods takes other namespaces' pods out of a text for a pod, whose readers may not be allowed to know them.
func hideForeignPods(text string, snap *snapshot.Snapshot, pod *snapshot.PodRef, named []snapshot.PodRef) string {
	if pod == nil {
		return text
	}
	isInName := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-./", r)
	}
	var hidden strings.Builder
	for token := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isInName(r) }) {
		token = strings.TrimRight(token, ".")
		before, after, _ := strings.Cut(text, token)
		if namespace, rest, isPair := strings.Cut(token, "/"); isPair && namespace != pod.Namespace {
			name, _, _ := strings.Cut(rest, "/") // a container's may follow
			isCut := strings.HasPrefix(strings.TrimLeft(after, "."), "…")
			isIt := func(ref snapshot.PodRef) bool {
				return ref.Namespace == namespace && (ref.Name == name || (isCut && strings.HasPrefix(ref.Name, name)))
			}
			if slices.ContainsFunc(named, isIt) || slices.ContainsFunc(snap.Pods, func(other snapshot.Pod) bool { return isIt(other.PodRef) }) {
				token = "a pod of another namespace"
			}
		}
		hidden.WriteString(before + token)
		text = after
	}
	return hidden.String() + text
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}
