package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	nodereport "github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/internal/admission"
	"github.com/podresources/podresources-exporter/internal/text"
	"github.com/podresources/podresources-exporter/internal/words"
)

// Fit reports which nodes would admit each of some pods, and what the others lack. Its exit code is 0 if each
// pod fits somewhere, 1 if one fits nowhere, and 2 if a node that could not be judged might still take that one.
func Fit(options Options, pods []snapshot.Pod) Cluster {
	c := &clusterFit{options: options, asked: pods, Pods: make([]podFit, len(pods))}
	for i := range pods {
		c.Pods[i] = podFit{Pod: pods[i].Name, Nodes: []nodereport.FitDocument{}}
	}
	return c
}

type clusterFit struct {
	options Options
	asked   []snapshot.Pod
	coverage
	Pods []podFit `json:"pods"`
}

type podFit struct {
	Pod   string                   `json:"pod,omitempty"`
	Nodes []nodereport.FitDocument `json:"nodes"`
}

func (*clusterFit) Topic() snapshot.Topic { return snapshot.TopicFit }

func (c *clusterFit) Add(snap *snapshot.Snapshot) {
	c.recordNode(snap)
	for i := range c.asked {
		c.Pods[i].Nodes = append(c.Pods[i].Nodes, nodereport.FitDocument{Node: snap.Node, Verdict: admission.Fit(snap, &c.asked[i])})
	}
}

// rank puts the nodes that would admit a pod first, and those that never could last.
func rank(d *nodereport.FitDocument) int {
	if d.Never {
		return 3
	}
	return slices.Index([]admission.Result{admission.Fits, admission.Unknown, admission.DoesNotFit}, d.Result)
}

func (c *clusterFit) Write(w io.Writer, unseen []Unseen) (int, error) {
	c.finish(unseen)
	exitCode := nodereport.ExitClean
	for _, pod := range c.Pods {
		slices.SortFunc(pod.Nodes, func(a, b nodereport.FitDocument) int {
			return cmp.Or(cmp.Compare(rank(&a), rank(&b)), cmp.Compare(a.Node, b.Node))
		})
		best := admission.Unknown
		if len(pod.Nodes) > 0 && (len(c.Unseen) == 0 || pod.Nodes[0].Result == admission.Fits) {
			best = pod.Nodes[0].Result
		}
		exitCode = max(exitCode, nodereport.FitExitCode(best))
	}
	return writeCluster(w, c.options, c, &c.coverage, exitCode, func(s *text.Screen) {
		var assumed []string
		for i, pod := range c.Pods {
			if i > 0 {
				s.Blank()
			}
			fits, t := 0, text.NewTable("Node", "Verdict", "Why not", "Room without")
			for _, node := range pod.Nodes {
				if node.Result == admission.Fits {
					fits++
				}
				t.AddGroup([]text.Cell{text.Plain(node.Node), nodereport.VerdictCell(node.Verdict)}, c.obstacleRows(node.Verdict))
				assumed = append(assumed, slices.DeleteFunc(slices.Clone(node.Assumptions), func(sentence string) bool { return slices.Contains(assumed, sentence) })...)
			}
			s.Line(text.Strong(fmt.Sprintf("%s would be admitted on %d of %s", cmp.Or(pod.Pod, "The pod"), fits, strings.TrimPrefix(c.summary(), "on "))))
			s.Blank()
			s.TableOr(t, "No node was seen.")
		}
		nodereport.WriteAssumptions(s, assumed)
	})
}

func (c *clusterFit) obstacleRows(verdict admission.Verdict) (rows [][]text.Cell) {
	if verdict.Result == admission.Fits {
		return nil
	}
	for _, obstacle := range verdict.Obstacles {
		rows = append(rows, []text.Cell{text.Plain(obstacle)})
	}
	for _, node := range verdict.NUMANodes {
		if !node.HasRoom() {
			rows = append(rows, []text.Cell{text.Plain(nodereport.NodeName(snapshot.NewIDSet(node.NUMANode)) + ": " + nodereport.LacksText(node)), c.options.ifWide(words.Pods(node.MustLeave))})
		}
	}
	return rows
}
