package clusterreport

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// APIServerAnswer is how a dry run ended.
type APIServerAnswer string

// The answers.
const (
	APIServerAccepted APIServerAnswer = "accepted"
	APIServerRefused  APIServerAnswer = "refused"
	APIServerNotAsked APIServerAnswer = "not_asked"
)

// PodPreview is what a resize would do to one pod.
type PodPreview struct {
	Pod  snapshot.PodRef `json:"pod"`
	Node string          `json:"node"`
	resize.Judgement
	APIServer APIServerAnswer       `json:"apiServer"`
	Changes   []snapshot.SizeChange `json:"changes,omitempty"`
	// NotJudged has a sentence for each thing that was left out.
	NotJudged []string               `json:"notJudged,omitempty"`
	Advice    *snapshot.ResizeAdvice `json:"advice,omitempty"`
	// Patch is the command that makes the resize, if it would apply with no risk.
	Patch string `json:"patch,omitempty"`
}

// Preview is the report on a resize of one pod, or of each pod of a workload.
type Preview struct {
	options Options
	chosen  snapshot.Selection
	coverage
	Pods []*PodPreview
	// NotRunning counts the workload's pods that were left out.
	NotRunning int
}

// NewPreview returns a report with no pods.
func NewPreview(options Options, chosen snapshot.Selection) *Preview {
	return &Preview{options: options, chosen: chosen}
}

// Add takes some pods. It is for one goroutine at a time.
func (p *Preview) Add(pods ...PodPreview) {
	for _, pod := range pods {
		if p.keep(pod) {
			p.Pods = append(p.Pods, &pod)
		}
	}
}

// Write ends a report that has a pod. Its exit code is 0 if the resize would apply to each with no risk, 1 if any has a
// risk or a verdict against it, and otherwise 2.
func (p *Preview) Write(w io.Writer, unseen []Unseen) (int, error) {
	p.finish(unseen)
	slices.SortFunc(p.Pods, func(a, b *PodPreview) int { return a.Pod.Compare(b.Pod) })
	document := struct {
		Summary    string        `json:"summary"`
		Pods       []*PodPreview `json:"pods"`
		NotRunning int           `json:"notRunning,omitempty"`
		Unseen     []Unseen      `json:"notSeen"`
	}{p.summary(), p.Pods, p.NotRunning, p.Unseen}
	return writeCluster(w, p.options, document, &p.coverage, p.exitCode(), p.write)
}

func (p *Preview) exitCode() int {
	isAgainst := func(pod *PodPreview) bool { return pod.Verdict.IsAgainst() || len(pod.Risks) > 0 }
	isUnknown := func(pod *PodPreview) bool { return pod.Verdict == resize.Unknown }
	switch {
	case slices.ContainsFunc(p.Pods, isAgainst):
		return report.ExitFindings
	case slices.ContainsFunc(p.Pods, isUnknown), p.chosen.Pod == "" && len(p.Unseen) > 0:
		return report.ExitCouldNotLook
	default:
		return report.ExitClean
	}
}

// summary is the answer in a sentence.
func (p *Preview) summary() string {
	if len(p.Pods) == 1 {
		return p.Pods[0].Summary()
	}
	groups := p.groupsBy(outcomeText)
	if len(groups) == 1 {
		return fmt.Sprintf("For all %d pods of %s, this would %s.", len(p.Pods), p.chosen, outcomeText(p.Pods[0]))
	}
	var outcomes []string
	for _, group := range groups {
		outcomes = append(outcomes, fmt.Sprintf("%s for %d", outcomeText(group[0]), len(group)))
	}
	last := len(outcomes) - 1
	return fmt.Sprintf("Of the %d pods of %s, this would %s and %s.", len(p.Pods), p.chosen, strings.Join(outcomes[:last], ", "), outcomes[last])
}

// groupsBy puts together the pods that have the same key. The largest group is first, and of equal ones the earliest.
func (p *Preview) groupsBy(keyOf func(*PodPreview) string) [][]*PodPreview {
	byKey := map[string][]*PodPreview{}
	for _, pod := range p.Pods {
		byKey[keyOf(pod)] = append(byKey[keyOf(pod)], pod)
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b []*PodPreview) int { return cmp.Or(len(b)-len(a), a[0].Pod.Compare(b[0].Pod)) })
}

// outcomeText follows "this would".
func outcomeText(pod *PodPreview) string {
	switch {
	case pod.Verdict == resize.Unknown:
		return "have an unknown outcome"
	case pod.Verdict == resize.Error:
		return "be held back with an error"
	case pod.Verdict != resize.Applies:
		return "be " + string(pod.Verdict)
	case len(pod.Risks) > 0:
		return "apply with a risk"
	case len(pod.Restarts) > 0:
		return "apply with a restart"
	default:
		return "apply"
	}
}

// maxPodsInText bounds the pods that differ, and the commands, unless the output is wide.
const maxPodsInText = 10

func (p *Preview) write(s *text.Screen) {
	s.Paragraph("", text.Strong(p.summary()))
	if len(p.Pods) == 1 {
		s.Heading("Pod " + p.Pods[0].Pod.String() + " on " + p.Pods[0].Node)
		writePodPreview(s, p.Pods[0])
	} else {
		p.writeGroups(s)
	}
	if p.exitCode() == report.ExitClean {
		p.writeCommands(s)
	}
	s.NotesUnder("", p.notes()...)
}

// writeGroups writes one of the pods with the most usual answer, and then those that differ.
func (p *Preview) writeGroups(s *text.Screen) {
	usual := p.groupsBy(answerKey)[0]
	shown := []*PodPreview{usual[0]}
	for _, pod := range p.Pods {
		if answerKey(pod) != answerKey(usual[0]) {
			shown = append(shown, pod)
		}
	}
	for i, pod := range shown {
		if i > maxPodsInText && !p.options.Wide {
			s.Blank()
			s.Say(fmt.Sprintf("And %d more that differ; -o wide shows them all.", len(shown)-i))
			return
		}
		heading := "Pod " + pod.Pod.String() + " on " + pod.Node
		if alike := len(usual) - 1; i == 0 && alike > 0 {
			heading += fmt.Sprintf(", and %d more like it", alike)
		}
		s.Heading(heading)
		s.Say(pod.Summary())
		writePodPreview(s, pod)
	}
}

// answerKey is the same for pods whose answers differ only in their figures.
func answerKey(pod *PodPreview) string {
	parts := append([]string{string(pod.Verdict), string(pod.Cause)}, pod.Restarts...)
	for _, risk := range pod.Risks {
		parts = append(parts, risk.Container, string(risk.Kind))
	}
	if pod.Verdict == resize.Unknown {
		parts = append(parts, pod.Reason)
	}
	if pod.Advice != nil && pod.Advice.Patch != "" {
		parts = append(parts, "has a command")
	}
	return strings.Join(parts, "\x00")
}

func writePodPreview(s *text.Screen, pod *PodPreview) {
	s.Say(report.ChangeLines(pod.Changes)...)
	if len(pod.Changes) == 0 && pod.Verdict != resize.Refused && pod.Verdict != resize.Unknown {
		s.Say("Its spec has these sizes already.")
	}
	if pod.APIServer == APIServerAccepted {
		s.Say("The API server accepts it.")
	}
	if len(pod.Restarts) > 0 && pod.Verdict != resize.Applies {
		s.Paragraph(text.Indent+"Restarts: ", text.Warn(words.Names(pod.Restarts)))
	}
	for _, risk := range pod.Risks {
		s.Paragraph(text.Indent+"Risk: ", text.Warn(risk.Summary+" ("+string(risk.Kind)+")"))
	}
	s.Paragraph(text.Indent+"Next: ", text.Plain(nextStep(pod)))
	report.WriteRemedy(s, pod.Advice, nil)
}

func nextStep(pod *PodPreview) string {
	switch pod.Cause {
	case snapshot.CauseCPU, snapshot.CauseMemory:
		deferred := snapshot.ResizeState{Name: snapshot.Deferred, Cause: pod.Cause}
		return words.ExplainState(&snapshot.Resize{Advice: pod.Advice}, deferred).NextStep
	case snapshot.CauseNodeCapacity:
		return "Ask for less, or recreate the pod on a larger node."
	case snapshot.CauseStaticCPUPolicy, snapshot.CauseStaticMemoryPolicy, snapshot.CauseSwap, snapshot.CauseUnsupported:
		return "Recreate the pod at the new size."
	case snapshot.CauseMemoryInUse:
		return "Ask for a limit well above what is in use, or recreate the pod at the new size."
	default:
		return ""
	}
}

func (p *Preview) writeCommands(s *text.Screen) {
	var commands []string
	for _, pod := range p.Pods {
		if pod.Patch != "" {
			commands = append(commands, pod.Patch)
		}
	}
	if len(commands) == 0 {
		return
	}
	s.Heading("To resize " + words.Counted(len(commands), "pod"))
	for i, command := range commands {
		if i == maxPodsInText && !p.options.Wide {
			s.Say(fmt.Sprintf("And %d more; -o wide shows them all.", len(commands)-i))
			return
		}
		s.Command(text.Indent, command)
	}
}

// notes has each thing that was assumed or left out once.
func (p *Preview) notes() (notes []string) {
	accepted := 0
	for _, pod := range p.Pods {
		if pod.APIServer == APIServerAccepted {
			accepted++
		}
		for _, note := range slices.Concat(pod.NotJudged, pod.Assumptions) {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	if accepted > 1 {
		notes = append(notes, "The API server was asked about each pod alone, so a quota may allow fewer than all of them.")
	}
	if p.NotRunning > 0 {
		notes = append(notes, "Left out, as not running: "+words.Counted(p.NotRunning, "pod")+".")
	}
	if p.chosen.Pod == "" {
		notes = append(notes, "A resize changes pods only. A pod that replaces one gets the size in the "+p.chosen.Workload.Type+"'s template.")
	}
	return notes
}
