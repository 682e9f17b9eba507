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

// ClusterFit reports which nodes would admit each of some pods, and what the others lack. Its exit code is 0 if each
// pod fits somewhere, 1 if one fits nowhere, and 2 if a node that could not be judged might still take that one.
func ClusterFit(options Options, pods []snapshot.Pod) Cluster {
	c := &clusterFit{options: options, asked: pods, Pods: make([]podFit, len(pods))}
	for i := range pods {
		c.Pods[i] = podFit{Pod: pods[i].Name, Nodes: []fitDocument{}}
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
	Pod   string        `json:"pod,omitempty"`
	Nodes []fitDocument `json:"nodes"`
}

func (*clusterFit) Topic() snapshot.Topic { return snapshot.TopicFit }

func (c *clusterFit) Add(snap *snapshot.Snapshot) {
	c.sees(snap)
	for i := range c.asked {
		c.Pods[i].Nodes = append(c.Pods[i].Nodes, fitDocument{Node: snap.Node, Verdict: admission.Fit(snap, &c.asked[i])})
	}
}

// rank puts the nodes that would admit a pod first, and those that never could last.
func (d *fitDocument) rank() int {
	if d.Never {
		return 3
	}
	return slices.Index([]admission.Result{admission.Fits, admission.Unknown, admission.DoesNotFit}, d.Result)
}

func (c *clusterFit) Write(w io.Writer, unseen []Unseen) (int, error) {
	c.finish(unseen)
	exitCode := exitClean
	for _, pod := range c.Pods {
		slices.SortFunc(pod.Nodes, func(a, b fitDocument) int {
			return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Node, b.Node))
		})
		best := admission.Unknown
		if len(pod.Nodes) > 0 && (len(c.Unseen) == 0 || pod.Nodes[0].Result == admission.Fits) {
			best = pod.Nodes[0].Result
		}
		exitCode = max(exitCode, fitExitCode(best))
	}
	return writeCluster(w, c.options, c, &c.coverage, exitCode, func(s *screen) {
		var assumed []string
		for i, pod := range c.Pods {
			if i > 0 {
				s.blank()
			}
			fits, t := 0, newTable("Node", "Verdict", "Why not", "Room without")
			for _, node := range pod.Nodes {
				if node.Result == admission.Fits {
					fits++
				}
				t.addGroup([]cell{plain(node.Node), verdictCell(node.Verdict)}, c.obstacleRows(node.Verdict))
				assumed = append(assumed, slices.DeleteFunc(slices.Clone(node.Assumptions), func(sentence string) bool { return slices.Contains(assumed, sentence) })...)
			}
			s.line(cell{fmt.Sprintf("%s would be admitted on %d of %s", cmp.Or(pod.Pod, "The pod"), fits, strings.TrimPrefix(c.text(), "on ")), toneStrong})
			s.blank()
			s.tableOr(t, "No node was seen.")
		}
		s.assumptions(assumed)
	})
}

func (c *clusterFit) obstacleRows(verdict admission.Verdict) (rows [][]cell) {
	if verdict.Result == admission.Fits {
		return nil
	}
	for _, obstacle := range verdict.Obstacles {
		rows = append(rows, []cell{plain(obstacle)})
	}
	for _, node := range verdict.NUMANodes {
		if !node.HasRoom() {
			rows = append(rows, []cell{plain(nodeName(snapshot.NewIDSet(node.NUMANode)) + ": " + lacksText(node)), c.options.ifWide(words.Pods(node.MustLeave))})
		}
	}
	return rows
}
