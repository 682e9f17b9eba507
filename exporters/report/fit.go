package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// Fit writes whether the node would admit each pod of a question. The exit code is 0 if it would admit each, 1 if it
// would refuse one, and 2 if one cannot be judged.
func Fit(w io.Writer, snap *snapshot.Snapshot, question admission.Question, options Options) (exitCode int, err error) {
	s := text.NewScreen(w, options.Color)
	for i := range question.Pods {
		pod := &question.Pods[i]
		verdict := admission.Fit(snap, pod, question.Settings)
		exitCode = max(exitCode, FitExitCode(verdict.Result))
		if options.JSON {
			err = cmp.Or(err, text.WriteJSON(w, FitDocument{snap.Node, pod.Name, verdict, question.WithoutPods}))
			continue
		}
		if i > 0 {
			s.Blank()
		}
		s.Line(text.Strong(cmp.Or(pod.Name, "The pod")+" on "+snap.Node), text.Plain(": "), VerdictCell(verdict))
		if replicas := verdict.Replicas; replicas != nil && verdict.Result == admission.Fits {
			s.Say(fmt.Sprintf("Of its %d replicas, this node would admit %s.", replicas.Wanted, ReplicasText(*replicas)))
		}
		writeObstacles(s, verdict)
		writeAsks(s, snap, pod, false)
		s.NotesUnder("Assumed", verdict.Assumptions...)
	}
	if !options.JSON {
		WriteWithoutPods(s, question.WithoutPods)
	}
	return exitCode, cmp.Or(err, s.Close())
}

// FitDocument is the JSON of one pod's verdict on one node.
type FitDocument struct {
	Node string `json:"node"`
	Pod  string `json:"pod,omitempty"`
	admission.Verdict
	WithoutPods []string `json:"withoutPods,omitempty"`
}

// FitExitCode returns the exit code that stands for a result.
func FitExitCode(result admission.Result) int {
	switch result {
	case admission.Fits:
		return ExitClean
	case admission.DoesNotFit:
		return ExitFindings
	default:
		return ExitCouldNotLook
	}
}

// VerdictCell words a verdict in brief.
func VerdictCell(verdict admission.Verdict) text.Cell {
	switch {
	case verdict.Result == admission.Fits:
		return text.Good("fits" + placementText(verdict))
	case verdict.Never:
		return text.Bad("never fits, even with every pod gone")
	case verdict.Result == admission.DoesNotFit:
		return text.Warn("does not fit now")
	default:
		return text.Warn("cannot be told")
	}
}

func placementText(verdict admission.Verdict) string {
	if verdict.PlacedOn == nil {
		return ""
	}
	return " on " + NodeName(snapshot.NewIDSet(verdict.PlacedOn...))
}

// ReplicasText words how many replicas would be admitted.
func ReplicasText(replicas admission.Replicas) string {
	if replicas.Admitted == replicas.AtMost {
		return fmt.Sprint(replicas.Admitted)
	}
	return fmt.Sprintf("%d to %d", replicas.Admitted, replicas.AtMost)
}

// ConfigurationText words the verdict under one configuration, as the flags that ask for it.
func ConfigurationText(verdict admission.ConfigurationVerdict) string {
	switch verdict.Result {
	case admission.Fits:
		return verdict.String() + ": admitted"
	case admission.DoesNotFit:
		return verdict.String() + ": refused"
	default:
		return verdict.String() + ": cannot be told"
	}
}

func writeObstacles(s *text.Screen, verdict admission.Verdict) {
	s.Say(verdict.Obstacles...)
	for _, each := range verdict.Configurations {
		s.Line(text.Plain(text.Indent + text.Indent + ConfigurationText(each)))
		s.Paragraph(text.Indent+text.Indent+text.Indent, text.Faint(each.Obstacle))
	}
	if verdict.MustLeave != nil {
		s.Say(MustLeaveText(verdict))
	}
}

// MustLeaveText names the pods without which a pod would fit.
func MustLeaveText(verdict admission.Verdict) string {
	return "Evicting " + words.Pods(verdict.MustLeave) + " would make room."
}

// WriteWithoutPods lists the objects of a file that were passed over, if any.
func WriteWithoutPods(s *text.Screen, names []string) {
	if len(names) > 0 {
		s.NotesUnder("No pod template in", strings.Join(names, ", "))
	}
}

// writeAsks writes a table of what each container asks for and, for what is pinned, what each NUMA node has free.
func writeAsks(s *text.Screen, snap *snapshot.Snapshot, pod *admission.Pod, withFreeCores bool) {
	asks := admission.Asks(snap, pod)
	pinned := slices.DeleteFunc(slices.Clone(snap.NUMA), func(account snapshot.NUMAAccount) bool {
		return !snap.KnowsFree() || !slices.ContainsFunc(asks, func(ask admission.Ask) bool { return ask.WhyNotPinned == "" && ask.Resource == account.Resource })
	})
	free := grid{}
	for _, account := range pinned {
		free.set(account.Resource, account.NUMA, FigureText(account.Resource, account.Free))
	}
	columns := nodeColumns(nil, pinned)
	heading := "Asked for, beside what is free now"
	names := columns
	if len(columns) == 0 {
		heading = "Asked for"
	} else if len(columns) == 1 && pinned[0].NUMA.IsEmpty() {
		names = []string{"Free"}
	}
	t := text.NewTable(slices.Concat([]string{"Container", "Resource", "Asks"}, names, []string{""})...)
	for i, ask := range asks {
		row := []text.Cell{{}, text.Plain(words.Name(ask.Resource)), text.Plain(words.Quantity(ask.Quantity))}
		if i == 0 || asks[i-1].Container != ask.Container {
			row[0] = text.Plain(askerLabel(ask.Container))
		}
		if ask.WhyNotPinned == "" {
			t.Add(free.appendCells(row, ask.Resource, columns)...)
		} else {
			t.Add(slices.Concat(row, make([]text.Cell, len(columns)), []text.Cell{text.Faint(ask.WhyNotPinned)})...)
		}
	}
	if withFreeCores && len(columns) > 0 {
		addFreeCores(t, []text.Cell{{}, text.Plain(wholeCores), {}}, snap, columns)
	}
	s.Section(text.Section{Title: heading, Table: t, IfEmpty: "It asks for no CPU, memory or devices."})
}

func askerLabel(container *admission.Container) string {
	if container == nil {
		return words.WholePod
	}
	name := cmp.Or(words.Name(container.Name), "(no name)")
	return partLabel(name, "", container.Init)
}
