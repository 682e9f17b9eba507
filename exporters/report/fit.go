package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/admission"
	"github.com/podresources/podresources-exporter/internal/text"
	"github.com/podresources/podresources-exporter/internal/words"
)

// Fit writes whether the node would admit each of some pods. The exit code is 0 if it would admit each, 1 if it would
// refuse one, and 2 if one cannot be judged or the report could not be written.
func Fit(w io.Writer, snap *snapshot.Snapshot, pods []snapshot.Pod, options Options) (exitCode int, err error) {
	s := text.NewScreen(w, options.Color)
	for i := range pods {
		verdict := admission.Fit(snap, &pods[i])
		exitCode = max(exitCode, FitExitCode(verdict.Result))
		if options.JSON {
			err = cmp.Or(err, text.WriteJSON(w, FitDocument{snap.Node, pods[i].Name, verdict}))
			continue
		}
		if i > 0 {
			s.Blank()
		}
		s.Line(text.Strong(cmp.Or(pods[i].Name, "The pod")+" on "+snap.Node), text.Plain(": "), VerdictCell(verdict))
		writeObstacles(s, verdict)
		s.Heading("Asked for, beside what is free now")
		writeAsks(s, snap, &pods[i])
		WriteAssumptions(s, verdict.Assumptions)
	}
	if err = cmp.Or(err, s.Close()); err != nil {
		return ExitCouldNotLook, err
	}
	return exitCode, nil
}

type FitDocument struct {
	Node string `json:"node"`
	Pod  string `json:"pod,omitempty"`
	admission.Verdict
}

func FitExitCode(result admission.Result) int {
	return map[admission.Result]int{admission.Fits: ExitClean, admission.DoesNotFit: ExitFindings, admission.Unknown: ExitCouldNotLook}[result]
}

func VerdictCell(verdict admission.Verdict) text.Cell {
	switch {
	case verdict.Result == admission.Fits:
		return text.Good("fits on " + numaNames(verdict.FitsOn))
	case verdict.Never:
		return text.Bad("never fits, even with every pod gone")
	case verdict.Result == admission.DoesNotFit:
		return text.Warn("does not fit now")
	default:
		return text.Warn("cannot be told")
	}
}

func numaNames(nodes []int) string {
	return words.FirstOf(nodes, words.MaxNamesInSentence, func(node int) string { return NodeName(snapshot.NewIDSet(node)) })
}

// writeObstacles writes what each NUMA node lacks, and which pods would have to go.
func writeObstacles(s *text.Screen, verdict admission.Verdict) {
	for _, obstacle := range verdict.Obstacles {
		s.Say(obstacle)
	}
	for _, node := range verdict.NUMANodes {
		if node.HasRoom() {
			continue
		}
		phrase := words.Sentence(LacksText(node))
		if len(node.MustLeave) > 0 && !verdict.Never {
			phrase += " It would have room without " + words.Pods(node.MustLeave) + "."
		}
		s.Paragraph(text.Indent+NodeName(snapshot.NewIDSet(node.NUMANode))+": ", text.Plain(phrase))
	}
}

func LacksText(node admission.NUMAVerdict) string {
	var reasons []string
	if len(node.GroupedBy) > 0 {
		reasons = append(reasons, "its memory is grouped with another node's by "+words.Pods(node.GroupedBy))
	}
	for _, lack := range node.Lacks {
		format := "it has %s of %s free, and the pod needs %s"
		if lack.NodeWide {
			format = "requests on the whole node leave %s of %s, and the pod needs %s"
		}
		amount := func(amount int64) string {
			return words.Quantity(snapshot.Quantity{Resource: lack.Resource, Amount: amount})
		}
		reasons = append(reasons, fmt.Sprintf(format, amount(lack.Free), words.Resource(lack.Resource), amount(lack.Asks)))
	}
	return strings.Join(reasons, "; ")
}

func WriteAssumptions(s *text.Screen, assumed []string) {
	if len(assumed) > 0 {
		s.Heading("Assumed")
	}
	for _, sentence := range assumed {
		s.Note(sentence)
	}
}

// writeAsks writes a table of what each container asks for, beside what each NUMA node has free.
func writeAsks(s *text.Screen, snap *snapshot.Snapshot, pod *snapshot.Pod) {
	asks := admission.Asks(snap.State, pod)
	columns := nodeColumns(snap.CPUs, slices.DeleteFunc(slices.Clone(snap.NUMA), func(account snapshot.NUMAAccount) bool {
		return !slices.ContainsFunc(asks, func(ask admission.Ask) bool { return ask.Resource == account.Resource })
	}))
	t := text.NewTable(slices.Concat([]string{"Container", "Resource", "Asks"}, nodeNames(columns), []string{""})...)
	for i, ask := range asks {
		row := []text.Cell{{}, text.Plain(words.Clip(ask.Resource, words.MaxNameRunes)), text.Plain(words.Quantity(ask.Quantity))}
		if i == 0 || asks[i-1].Container != ask.Container {
			row[0] = text.Plain(sized{container: ask.Container}.label())
		}
		for _, column := range columns {
			row = append(row, freeCell(snap, ask, column))
		}
		t.Add(append(row, text.Faint(ask.WhyNotPinned))...)
	}
	if rejectionOf(pod).Reason == "SMTAlignmentError" && len(snap.FreeCores) > 0 {
		t.AddGroup([]text.Cell{{}, text.Plain(wholeCores), {}}, [][]text.Cell{freeCoreCells(snap, columns)})
	}
	s.TableOr(t, "It asks for no CPU, memory or devices.")
	if slices.ContainsFunc(asks, func(ask admission.Ask) bool { return !ask.ShortOn.IsEmpty() }) {
		s.Note(`"*" is less than it asks for.`)
	}
}

func freeCell(snap *snapshot.Snapshot, ask admission.Ask, column snapshot.IDSet) text.Cell {
	if ask.WhyNotPinned != "" {
		return text.Cell{}
	}
	free := text.Faint(notThereText)
	if account := findAccount(snap.NUMA, ask.Resource, column); account != nil {
		free = text.Plain(FigureText(ask.Resource, account.Free))
	}
	if column.Size() == 1 && column.IsSubsetOf(ask.ShortOn.CPUSet) {
		return text.Warn(free.Text + differsMark)
	}
	return free
}
