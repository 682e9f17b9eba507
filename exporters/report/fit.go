package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/admission"
	"github.com/podresources/podresources-exporter/internal/words"
)

// Fit writes whether the node would admit each of some pods. The exit code is 0 if it would admit each, 1 if it would
// refuse one, and 2 if one cannot be judged or the report could not be written.
func Fit(w io.Writer, snap *snapshot.Snapshot, pods []snapshot.Pod, options Options) (exitCode int, err error) {
	s := newScreen(w, options)
	for i := range pods {
		verdict := admission.Fit(snap, &pods[i])
		exitCode = max(exitCode, fitExitCode(verdict.Result))
		if options.JSON {
			err = cmp.Or(err, writeJSON(w, fitDocument{snap.Node, pods[i].Name, verdict}))
			continue
		}
		if i > 0 {
			s.blank()
		}
		s.line(cell{cmp.Or(pods[i].Name, "The pod") + " on " + snap.Node, toneStrong}, plain(": "), verdictCell(verdict))
		s.obstacles(verdict)
		s.heading("Asked for, beside what is free now")
		s.asks(snap, &pods[i])
		s.assumptions(verdict.Assumptions)
	}
	if err = cmp.Or(err, s.close()); err != nil {
		return exitCouldNotLook, err
	}
	return exitCode, nil
}

type fitDocument struct {
	Node string `json:"node"`
	Pod  string `json:"pod,omitempty"`
	admission.Verdict
}

func fitExitCode(result admission.Result) int {
	return map[admission.Result]int{admission.Fits: exitClean, admission.DoesNotFit: exitFindings, admission.Unknown: exitCouldNotLook}[result]
}

func verdictCell(verdict admission.Verdict) cell {
	switch {
	case verdict.Result == admission.Fits:
		return cell{"fits on " + numaNames(verdict.FitsOn), toneGood}
	case verdict.Never:
		return cell{"never fits, even with every pod gone", toneBad}
	case verdict.Result == admission.DoesNotFit:
		return cell{"does not fit now", toneWarn}
	default:
		return cell{"cannot be told", toneWarn}
	}
}

func numaNames(nodes []int) string {
	return words.FirstOf(nodes, words.MaxNamesInSentence, func(node int) string { return nodeName(snapshot.NewIDSet(node)) })
}

// obstacles writes what each NUMA node lacks, and which pods would have to go.
func (s *screen) obstacles(verdict admission.Verdict) {
	for _, obstacle := range verdict.Obstacles {
		s.say(obstacle)
	}
	for _, node := range verdict.NUMANodes {
		if node.HasRoom() {
			continue
		}
		text := words.Sentence(lacksText(node))
		if len(node.MustLeave) > 0 && !verdict.Never {
			text += " It would have room without " + words.Pods(node.MustLeave) + "."
		}
		s.paragraph(indent+nodeName(snapshot.NewIDSet(node.NUMANode))+": ", plain(text))
	}
}

func lacksText(node admission.NUMAVerdict) string {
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

func (s *screen) assumptions(assumed []string) {
	if len(assumed) > 0 {
		s.heading("Assumed")
	}
	for _, sentence := range assumed {
		s.note(sentence)
	}
}

// asks writes a table of what each container asks for, beside what each NUMA node has free.
func (s *screen) asks(snap *snapshot.Snapshot, pod *snapshot.Pod) {
	asks := admission.Asks(snap.State, pod)
	columns := nodeColumns(snap.CPUs, slices.DeleteFunc(slices.Clone(snap.NUMA), func(account snapshot.NUMAAccount) bool {
		return !slices.ContainsFunc(asks, func(ask admission.Ask) bool { return ask.Resource == account.Resource })
	}))
	t := newTable(slices.Concat([]string{"Container", "Resource", "Asks"}, nodeNames(columns), []string{""})...)
	for i, ask := range asks {
		row := []cell{{}, plain(words.Clip(ask.Resource, words.MaxNameRunes)), plain(words.Quantity(ask.Quantity))}
		if i == 0 || asks[i-1].Container != ask.Container {
			row[0] = plain(sized{container: ask.Container}.label())
		}
		for _, column := range columns {
			row = append(row, freeCell(snap, ask, column))
		}
		t.add(append(row, faint(ask.WhyNotPinned))...)
	}
	if rejectionOf(pod).Reason == "SMTAlignmentError" && len(snap.FreeCores) > 0 {
		t.addGroup([]cell{{}, plain(wholeCores), {}}, [][]cell{freeCoreCells(snap, columns)})
	}
	s.tableOr(t, "It asks for no CPU, memory or devices.")
	if slices.ContainsFunc(asks, func(ask admission.Ask) bool { return !ask.ShortOn.IsEmpty() }) {
		s.note(`"*" is less than it asks for.`)
	}
}

func freeCell(snap *snapshot.Snapshot, ask admission.Ask, column snapshot.IDSet) cell {
	if ask.WhyNotPinned != "" {
		return cell{}
	}
	free := faint(notThereText)
	if account := findAccount(snap.NUMA, ask.Resource, column); account != nil {
		free = plain(figureText(ask.Resource, account.Free))
	}
	if column.Size() == 1 && column.IsSubsetOf(ask.ShortOn.CPUSet) {
		return cell{free.Text + partsMark, toneWarn}
	}
	return free
}
