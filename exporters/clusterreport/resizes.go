package clusterreport

import (
	"cmp"
	"io"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// maxExplainedResizes is how many resizes are explained below their table, unless that is wide.
const maxExplainedResizes = 10

// Resizes reports each open resize, oldest first, with its cause and what would fit.
func Resizes(options Options) Cluster {
	return &clusterResizes{options: options, Resizes: []*nodeResize{}}
}

type clusterResizes struct {
	options Options
	coverage
	Resizes []*nodeResize `json:"resizes"`
	// PodsAlone is set where no exporter was asked.
	PodsAlone *noExporter `json:"podsAlone,omitempty"`
}

type nodeResize struct {
	Node         string                 `json:"node"`
	Pod          snapshot.PodRef        `json:"pod"`
	Workload     snapshot.Workload      `json:"workload,omitzero"`
	AskedBy      string                 `json:"askedBy,omitempty"`
	Resize       *snapshot.Resize       `json:"resize"`
	Explanations []snapshot.Explanation `json:"explanations"`
	status       *snapshot.PodStatus
	openFor      text.Cell
}

func (*clusterResizes) Topic() snapshot.Topic { return snapshot.TopicResizes }

// recordResizeSources counts a node as seen if its pods' status is. The other sources give sizes, advice and aftermath.
func (c *coverage) recordResizeSources(snap *snapshot.Snapshot) {
	if slices.Contains(snap.Features, snapshot.Feature{Name: snapshot.FeatureResizeStates}) {
		c.recordUnseen(snap.Node, "its exporter's pod source gives no status, in which most resizes show")
	} else if c.recordNode(snap, snapshot.SourcePods) {
		c.recordOutages(snap, snapshot.SourceCheckpoints, snapshot.SourceCgroups, snapshot.SourceNode)
	}
}

func (c *clusterResizes) Add(snap *snapshot.Snapshot) {
	if c.PodsAlone == nil { // a pod alone makes no node seen
		c.recordResizeSources(snap)
	}
	for _, pod := range report.ResizingPods(snap) {
		if !c.options.includes(pod.PodRef) {
			continue
		}
		row := &nodeResize{
			snap.Node, pod.PodRef, pod.Status.WorkloadOrZero(), ptr.Deref(pod.Status, snapshot.PodStatus{}).ResizeAskedBy,
			pod.Resize, words.ExplainResize(pod.Resize), pod.Status, report.OpenFor(pod.Resize, snap),
		}
		if c.keep(row) {
			c.Resizes = append(c.Resizes, row)
		}
	}
}

func (c *clusterResizes) Write(w io.Writer, unseen []Unseen) (int, error) {
	c.finish(unseen)
	slices.SortFunc(c.Resizes, func(a, b *nodeResize) int {
		return cmp.Or(a.Resize.Start.Compare(b.Resize.Start), a.Pod.Compare(b.Pod))
	})
	exitCode := c.exitCode()
	scope := " " + c.summary()
	if c.PodsAlone != nil {
		exitCode = report.ExitClean
		scope = ", from the pods alone"
	}
	return writeCluster(w, c.options, c, &c.coverage, exitCode, func(s *text.Screen) {
		s.Line(text.Strong(words.Counted(len(c.Resizes), "open resize") + scope))
		s.Section(text.Section{Table: c.mainTable()})
		c.explainBlocked(s)
		if c.PodsAlone != nil {
			c.PodsAlone.write(s)
		}
	})
}

func (c *clusterResizes) explainBlocked(s *text.Screen) {
	explained := 0
	for _, r := range c.Resizes {
		if !r.Resize.Stuck && !r.Resize.IsBlocked() {
			continue
		}
		explained++
		if explained > maxExplainedResizes && !c.options.Wide {
			s.NotesUnder("", "To have the others explained, add -o wide or -n NAMESPACE.")
			break
		}
		s.Heading(r.Pod.String())
		for _, explanation := range r.Explanations {
			explanation.Message = c.options.ifWide(explanation.Message).Text
			s.Explain(text.Indent, explanation)
		}
		report.WriteRemedy(s, r.Resize.Advice, r.status)
	}
}

func (c *clusterResizes) mainTable() *text.Table {
	t := text.NewTable("Pod", "Node", "Open for", "State", "Change", "Would fit", "Asked by")
	for _, r := range c.Resizes {
		rows := report.ResizeRows(r.Resize)
		var fits string
		if r.Resize.Advice != nil {
			fits = words.AdvisedSizes(r.Resize.Advice, snapshot.CPURequest, snapshot.MemoryRequest, snapshot.MemoryLimit)
		}
		rows[0] = append(rows[0], c.options.ifWide(fits), c.options.ifWide(r.AskedBy))
		t.AddGroup([]text.Cell{text.Plain(r.Pod.String()), text.Plain(r.Node), r.openFor}, rows)
	}
	return t
}
