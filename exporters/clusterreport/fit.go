package clusterreport

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// Fit reports which nodes would admit each pod of a question, and what the others lack. Its exit code is 0 if each
// pod fits somewhere, 1 if one fits nowhere, and 2 if a node that could not be judged might still take that one.
func Fit(options Options, question admission.Question) Cluster {
	c := &clusterFit{
		options: options, question: question, workers: newWorkers(), memo: newMemo(),
		Pods: make([]podFit, len(question.Pods)), WithoutPods: question.WithoutPods,
	}
	for i, pod := range question.Pods {
		c.Pods[i] = podFit{Pod: pod.Name, Nodes: []report.FitDocument{}}
	}
	return c
}

type clusterFit struct {
	options  Options
	question admission.Question
	workers  *workers
	memo     admission.Memo
	coverage
	// mu guards the nodes of Pods, while the workers run.
	mu          sync.Mutex
	Pods        []podFit `json:"pods"`
	WithoutPods []string `json:"withoutPods,omitempty"`
}

type podFit struct {
	Pod string `json:"pod,omitempty"`
	// Replicas is over all nodes.
	Replicas *admission.Replicas  `json:"replicas,omitempty"`
	Nodes    []report.FitDocument `json:"nodes"`
}

func (*clusterFit) Topic() snapshot.Topic { return snapshot.TopicFit }

// Add returns before the node has been judged.
func (c *clusterFit) Add(snap *snapshot.Snapshot) {
	if c.recordNode(snap, snapshot.SourcePodResources, snapshot.SourceAllocatable) {
		c.recordOutages(snap, snapshot.SourcePods, snapshot.SourceNode, snapshot.SourceTopology, snapshot.SourceCheckpoints)
		c.workers.run(snapshot.BytesOf(snap), func() { c.judge(snap) })
	}
}

func (c *clusterFit) judge(snap *snapshot.Snapshot) {
	for i := range c.question.Pods {
		row := report.FitDocument{Node: snap.Node, Verdict: admission.FitWithMemo(snap, &c.question.Pods[i], c.question.Settings, c.memo)}
		if c.keep(row) {
			c.mu.Lock()
			c.Pods[i].Nodes = append(c.Pods[i].Nodes, row)
			c.mu.Unlock()
		}
	}
}

// missesANode is false for a node that was seen in part, whose verdict says what could not be told.
func (c *clusterFit) missesANode() bool {
	return slices.ContainsFunc(c.Unseen, func(node Unseen) bool { return !node.Partly })
}

// rank puts the nodes that would admit a pod first, and those that never could last.
func rank(d *report.FitDocument) int {
	if d.Never {
		return 3
	}
	return slices.Index([]admission.Result{admission.Fits, admission.Unknown, admission.DoesNotFit}, d.Result)
}

func (c *clusterFit) Write(w io.Writer, unseen []Unseen) (int, error) {
	c.workers.wait()
	if err := c.Err(); err != nil {
		return report.ExitCouldNotLook, err
	}
	c.finish(unseen)
	exitCode := report.ExitClean
	for i, pod := range c.Pods {
		slices.SortFunc(pod.Nodes, func(a, b report.FitDocument) int {
			return cmp.Or(cmp.Compare(rank(&a), rank(&b)), cmp.Compare(a.Node, b.Node))
		})
		best := admission.Unknown
		if len(pod.Nodes) > 0 && (!c.missesANode() || pod.Nodes[0].Result == admission.Fits) {
			best = pod.Nodes[0].Result
		}
		exitCode = max(exitCode, report.FitExitCode(best))
		if wanted := c.question.Pods[i].Replicas; wanted > 1 {
			c.Pods[i].Replicas = c.replicasInAll(pod.Nodes, wanted)
		}
	}
	return writeCluster(w, c.options, c, &c.coverage, exitCode, func(s *text.Screen) {
		var assumed []string
		for i := range c.Pods {
			if i > 0 {
				s.Blank()
			}
			c.writePod(s, &c.Pods[i])
			for _, node := range c.Pods[i].Nodes {
				assumed = append(assumed, node.Assumptions...)
			}
		}
		slices.Sort(assumed)
		s.NotesUnder("Assumed", slices.Compact(assumed)...)
		report.WriteWithoutPods(s, c.WithoutPods)
	})
}

// replicasInAll allows that a node which was not seen may take the rest.
func (c *clusterFit) replicasInAll(nodes []report.FitDocument, wanted int) *admission.Replicas {
	total := &admission.Replicas{Wanted: wanted}
	for _, node := range nodes {
		total.Admitted = min(total.Admitted+node.Replicas.Admitted, wanted)
		total.AtMost = min(total.AtMost+node.Replicas.AtMost, wanted)
	}
	if c.missesANode() {
		total.AtMost = wanted
	}
	return total
}

func (c *clusterFit) writePod(s *text.Screen, pod *podFit) {
	results := map[admission.Result]int{}
	t := text.NewTable("Node", "Verdict", "Replicas", "Why")
	for _, node := range pod.Nodes {
		results[node.Result]++
		var replicas text.Cell
		if node.Replicas != nil {
			replicas = text.Plain(report.ReplicasText(*node.Replicas))
		}
		t.AddGroup([]text.Cell{text.Plain(node.Node), report.VerdictCell(node.Verdict), replicas}, c.obstacleRows(node.Verdict))
	}
	s.Line(text.Strong(fmt.Sprintf("%s would be admitted on %d of %s", cmp.Or(pod.Pod, "The pod"), results[admission.Fits], strings.TrimPrefix(c.summary(), "on "))))
	if unknown := results[admission.Unknown]; unknown > 0 {
		s.Say("On " + words.Counted(unknown, "node") + " it cannot be told.")
	}
	if pod.Replicas != nil {
		s.Say(fmt.Sprintf("Of its %d replicas, %s would be admitted in all.", pod.Replicas.Wanted, report.ReplicasText(*pod.Replicas)))
	}
	s.Section(text.Section{Table: t, IfEmpty: "No node was seen."})
}

func (c *clusterFit) obstacleRows(verdict admission.Verdict) (rows [][]text.Cell) {
	for _, obstacle := range verdict.Obstacles {
		rows = append(rows, []text.Cell{text.Plain(obstacle)})
	}
	if verdict.MustLeave != nil && c.options.Wide {
		rows = append(rows, []text.Cell{text.Plain(report.MustLeaveText(verdict))})
	}
	for _, each := range verdict.Configurations {
		rows = append(rows, []text.Cell{text.Faint(report.ConfigurationText(each))})
	}
	return rows
}
