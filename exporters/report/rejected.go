package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

const maxRejectedRows = 20

func rejectionOf(pod *snapshot.Pod) snapshot.Rejection {
	if pod.Status == nil || pod.Status.Rejection == nil {
		return snapshot.Rejection{}
	}
	return *pod.Status.Rejection
}

func rejectedAge(snap *snapshot.Snapshot, pod *snapshot.Pod) string {
	return words.Age(pod.Status.RejectedAt(), snap.TakenAt)
}

func rejectedTable(snap *snapshot.Snapshot) *table {
	t := newTable("Pod", "Age", "Reason")
	for i := range min(len(snap.Rejected), maxRejectedRows) {
		pod := &snap.Rejected[i]
		t.add(plain(pod.String()), plain(rejectedAge(snap, pod)), cell{words.Clip(rejectionOf(pod).Reason, words.MaxNameRunes), toneWarn})
	}
	if rest := len(snap.Rejected) - maxRejectedRows; rest > 0 {
		t.add(faint(fmt.Sprintf("and %d older", rest)))
	}
	return t
}

func rejectedPod(w io.Writer, snap *snapshot.Snapshot, pod *snapshot.Pod, options Options) error {
	rejection, findings := rejectionOf(pod), findingsOfPod(snap, pod)
	if options.JSON {
		document := newPodDocument(snap, pod, findings)
		document.Explanations = []snapshot.Explanation{words.ExplainRejection(rejection)}
		document.NUMA, document.FreeCores = snap.NUMA, snap.FreeCores
		return writeJSON(w, document)
	}

	s := newScreen(w, options)
	when := ""
	if text := rejectedAge(snap, pod); text != words.Unknown {
		when = " " + text + " ago"
	}
	s.line(cell{"Pod " + pod.String(), toneStrong}, plain(" on "+snap.Node+": rejected"+when+", "), cell{rejection.Reason, toneBad})
	s.explain(indent, words.ExplainRejection(rejection))

	s.heading("Asked for, beside what is free now")
	fit := fitOf(snap, pod)
	s.tableOr(fit.table, "It asks for no CPU, memory or devices.")
	if fit.marked {
		s.note(`"*" is less than it asks for.`)
	}
	switch {
	case len(snap.NUMA) == 0:
		s.say(noAccountsText(snap))
	case !strings.HasPrefix(rejection.Reason, "OutOf"): // that is a matter of the node's total requests
		for _, verdict := range fit.verdicts {
			s.say(verdict)
		}
	}
	s.findings("Findings", findings, snap.TakenAt)
	return s.close()
}

// ask is what one container asks for, or the pod as a whole.
type ask struct {
	label   string
	amounts map[string]int64
	// pinned tells, of CPU and memory, whether the kubelet would take it from a NUMA node and not from the common stock.
	pinnedCPU, pinnedMemory bool
}

func asksOf(pod *snapshot.Pod) (asks []ask) {
	guaranteed := isGuaranteed(pod)
	newAsk := func(label string, size snapshot.Size, others []snapshot.Quantity) ask {
		a := ask{label, map[string]int64{}, guaranteed && size[snapshot.CPURequest]%1000 == 0, guaranteed}
		for _, field := range [...]snapshot.Field{snapshot.CPURequest, snapshot.MemoryRequest} {
			if size[field].IsSet() {
				a.amounts[field.Resource()] = int64(size[field])
			}
		}
		for _, other := range others {
			a.amounts[other.Resource] = other.Amount
		}
		return a
	}
	asks = append(asks, newAsk(words.WholePod, pod.Sizes.Desired, nil))
	together, running := ask{"(together)", map[string]int64{}, true, guaranteed}, 0
	for i := range pod.Containers {
		c := &pod.Containers[i]
		a := newAsk(sized{container: c}.label(), c.Sizes.Desired, c.OtherRequests)
		asks = append(asks, a)
		if c.Init || len(a.amounts) == 0 {
			continue
		}
		running++
		for name, amount := range a.amounts {
			if a.isPinned(name) {
				together.amounts[name] += amount
			}
		}
	}
	if running > 1 {
		asks = append(asks, together)
	}
	return slices.DeleteFunc(asks, func(a ask) bool { return len(a.amounts) == 0 })
}

func (a ask) isPinned(resourceName string) bool {
	if resourceName == snapshot.ResourceCPU {
		return a.pinnedCPU
	}
	return a.pinnedMemory || !words.IsInBytes(resourceName)
}

func isGuaranteed(pod *snapshot.Pod) bool {
	isFixed := func(size snapshot.Size) bool {
		return size[snapshot.CPULimit].IsSet() && size[snapshot.CPULimit] == size[snapshot.CPURequest] &&
			size[snapshot.MemoryLimit].IsSet() && size[snapshot.MemoryLimit] == size[snapshot.MemoryRequest]
	}
	if slices.ContainsFunc(pod.Sizes.Desired[:], snapshot.Amount.IsSet) {
		return isFixed(pod.Sizes.Desired)
	}
	return !slices.ContainsFunc(pod.Containers, func(c snapshot.Container) bool { return !isFixed(c.Sizes.Desired) })
}

// fit sets what a pod asks for against what each NUMA node has free.
type fit struct {
	snap     *snapshot.Snapshot
	columns  []snapshot.IDSet
	table    *table
	marked   bool
	verdicts []string
}

func fitOf(snap *snapshot.Snapshot, pod *snapshot.Pod) *fit {
	asks := asksOf(pod)
	relevant := slices.DeleteFunc(slices.Clone(snap.NUMA), func(account snapshot.NUMAAccount) bool {
		return !slices.ContainsFunc(asks, func(a ask) bool { return a.amounts[account.Resource] > 0 })
	})
	f := &fit{snap: snap, columns: nodeColumns(snap.CPUs, relevant)}
	f.table = newTable(slices.Concat([]string{"Container", "Resource", "Asks"}, nodeNames(f.columns), []string{""})...)
	for _, a := range asks {
		f.add(a)
	}
	if rejectionOf(pod).Reason == "SMTAlignmentError" && len(snap.FreeCores) > 0 {
		f.table.addGroup([]cell{{}, plain(wholeCores), {}}, [][]cell{freeCoreCells(snap, f.columns)})
	}
	return f
}

func (f *fit) add(a ask) {
	var rows [][]cell
	short := make([]bool, len(f.columns))
	compared, certain := false, true
	for _, name := range slices.SortedFunc(maps.Keys(a.amounts), compareResources) {
		row := []cell{plain(words.Clip(name, words.MaxNameRunes)), plain(words.Quantity(snapshot.Quantity{Resource: name, Amount: a.amounts[name]}))}
		if why := f.whyNotCompared(a, name); why != "" {
			certain = certain && (f.snap.Allocatable != nil && !words.IsDevice(name) || !a.isPinned(name))
			rows = append(rows, slices.Concat(row, make([]cell, len(f.columns)), []cell{faint(why)}))
			continue
		}
		compared = true
		needed := a.amounts[name]
		if name == snapshot.ResourceCPU {
			needed /= 1000
		}
		for i, column := range f.columns {
			c := faint(notThereText)
			if account := findAccount(f.snap.NUMA, name, column); account != nil {
				c = plain(figureText(name, account.Free))
			}
			if column.Size() == 1 {
				free, known := f.freeOn(column, name)
				certain = certain && known
				if known && free < needed {
					c, short[i], f.marked = cell{c.Text + partsMark, toneWarn}, true, true
				}
			}
			row = append(row, c)
		}
		rows = append(rows, row)
	}
	f.table.addGroup([]cell{plain(a.label)}, rows)
	if compared {
		f.judge(a.label, short, certain)
	}
}

func (f *fit) whyNotCompared(a ask, resourceName string) string {
	switch {
	case !a.isPinned(resourceName):
		return "not pinned for this pod"
	case slices.ContainsFunc(f.snap.NUMA, func(account snapshot.NUMAAccount) bool { return account.Resource == resourceName }):
		return ""
	case f.snap.Allocatable == nil:
		return "unknown"
	case words.IsDevice(resourceName):
		return "no device plugin offers any"
	default:
		return "not pinned on this node"
	}
}

// freeOn includes the devices that are attached to this node among others, or to none.
func (f *fit) freeOn(node snapshot.IDSet, resourceName string) (free int64, known bool) {
	for _, account := range f.snap.NUMA {
		if account.Resource != resourceName || (!account.NUMA.IsEmpty() && !node.IsSubsetOf(account.NUMA.CPUSet)) {
			continue
		}
		if account.Free == nil {
			return 0, false
		}
		free += *account.Free
	}
	return free, true
}

func (f *fit) judge(label string, short []bool, certain bool) {
	var roomy []string
	nodes := 0
	for i, column := range f.columns {
		if column.Size() != 1 {
			continue
		}
		if nodes++; !short[i] {
			roomy = append(roomy, nodeName(column))
		}
	}
	switch {
	case nodes == 0:
	case len(roomy) == 0:
		f.verdicts = append(f.verdicts, label+": no single NUMA node has enough of everything free now.")
	case certain:
		f.verdicts = append(f.verdicts, label+": enough of everything is free now on "+strings.Join(roomy, ", ")+".")
	}
}
