package report

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

// ClusterFindings reports what is wrong anywhere, worst first. Its exit code is 1 for a confirmed finding or a node
// that was not seen, and else 0.
func ClusterFindings(options Options) Cluster {
	return &clusterFindings{options: options, Findings: []nodeFinding{}, Limits: map[string]int{}}
}

type clusterFindings struct {
	options Options
	Result  string `json:"result"`
	coverage
	Findings []nodeFinding `json:"findings"`
	// Limits counts the nodes on which each thing cannot be seen.
	Limits map[string]int `json:"limits,omitempty"`
}

type nodeFinding struct {
	Node string `json:"node"`
	finding
	takenAt time.Time
}

func (*clusterFindings) Topic() snapshot.Topic { return snapshot.TopicFindings }

func (c *clusterFindings) Add(snap *snapshot.Snapshot) {
	c.sees(snap)
	for _, f := range findingsOf(snap) {
		// A finding about the node is about the pods of every namespace on it.
		if (f.Pod == nil && f.Pods == nil) || (f.Pod != nil && c.options.includes(*f.Pod)) || slices.ContainsFunc(f.Pods, c.options.includes) {
			c.Findings = append(c.Findings, nodeFinding{snap.Node, f, snap.TakenAt})
		}
	}
	for _, sentence := range snap.NotSeen {
		c.Limits[sentence]++
	}
}

func (f nodeFinding) rank() int {
	rank := slices.Index(snapshot.Severities(), f.Severity)
	if !f.Confirmed {
		rank += len(snapshot.Severities())
	}
	return rank
}

func (c *clusterFindings) Write(w io.Writer, unseen []Unseen) (int, error) {
	c.finish(unseen)
	slices.SortStableFunc(c.Findings, func(a, b nodeFinding) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Node, b.Node))
	})
	plainFindings := make([]finding, len(c.Findings))
	for i := range c.Findings {
		plainFindings[i] = c.Findings[i].finding
	}
	exitCode := exitClean
	if c.Result = "ok"; countConfirmed(plainFindings) > 0 || len(c.Unseen) > 0 {
		exitCode, c.Result = exitFindings, "findings"
	}
	return writeCluster(w, c.options, c, &c.coverage, exitCode, func(s *screen) {
		summary := findingsSummary(plainFindings)
		if summary.Text = strings.TrimSuffix(words.Sentence(summary.Text+" "+c.text()), "."); len(c.Unseen) > 0 && summary.Tone == toneGood {
			summary.Tone = toneWarn
		}
		s.line(summary)
		if len(c.Findings) > 0 {
			s.blank()
			s.table(c.table())
			s.blank()
			s.note("For the cause and the next step, add -o wide, or run: kubectl podresources inspect NAMESPACE/POD (or NODE)")
		}
		if len(c.Limits) > 0 {
			s.heading("Limits of what was checked")
		}
		for _, sentence := range slices.Sorted(maps.Keys(c.Limits)) {
			s.note("On " + words.Counted(c.Limits[sentence], "node") + ": " + sentence)
		}
	})
}

func (c *clusterFindings) table() *table {
	t := newTable("Severity", "Node", "Subject", "Finding", "Age", "Cause", "Next step")
	for _, f := range c.Findings {
		severity := cell{string(f.Severity), map[snapshot.Severity]tone{snapshot.Critical: toneBad, snapshot.Warning: toneWarn}[f.Severity]}
		if !f.Confirmed {
			severity = faint("unconfirmed")
		}
		t.add(severity, plain(f.Node), plain(f.Where()), plain(f.Title), plain(words.Age(f.Since, f.takenAt)), c.options.ifWide(f.Summary), c.options.ifWide(f.NextStep))
	}
	return t
}
