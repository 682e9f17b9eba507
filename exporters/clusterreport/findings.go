package clusterreport

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// Findings reports what is wrong anywhere, worst first. Its exit code is 2 if no node was seen, 1 for a finding that
// counts or a node that was not wholly seen, and else 0.
func Findings(options Options) Cluster {
	return &clusterFindings{options: options, Findings: []*nodeFinding{}, Limits: map[string]int{}}
}

type clusterFindings struct {
	options Options
	Result  string `json:"result"`
	coverage
	Findings []*nodeFinding `json:"findings"`
	// Limits counts the nodes on which each thing cannot be seen.
	Limits map[string]int `json:"limits,omitempty"`
}

type nodeFinding struct {
	Node string `json:"node"`
	report.Finding
	takenAt time.Time
}

func (*clusterFindings) Topic() snapshot.Topic { return snapshot.TopicFindings }

func (c *clusterFindings) Add(snap *snapshot.Snapshot) {
	if snap.CouldLook() {
		c.recordNode(snap)
		c.recordOutages(snap)
	} else {
		c.recordUnseen(snap.Node, "its exporter can read neither the kubelet nor the pods")
	}
	for i := range snap.Findings {
		// A finding about the node is about the pods of every namespace on it.
		if pods := snap.Findings[i].AllPods(); len(pods) > 0 && !slices.ContainsFunc(pods, c.options.includes) {
			continue
		}
		if row := (&nodeFinding{snap.Node, report.Finding{Finding: snap.Findings[i]}, snap.TakenAt}); c.keep(row) {
			c.Findings = append(c.Findings, row)
		}
	}
	for _, sentence := range snap.NotSeen {
		if c.Limits[sentence] > 0 || c.keep(map[string]int{sentence: 1}) {
			c.Limits[sentence]++
		}
	}
}

func (c *clusterFindings) Write(w io.Writer, unseen []Unseen) (int, error) {
	c.finish(unseen)
	slices.SortStableFunc(c.Findings, func(a, b *nodeFinding) int {
		return cmp.Or(snapshot.WorstFirst(&a.Finding.Finding, &b.Finding.Finding), cmp.Compare(a.Node, b.Node))
	})
	plainFindings := make([]report.Finding, len(c.Findings))
	for i := range c.Findings {
		plainFindings[i] = c.Findings[i].Finding
	}
	summary := report.FindingsSummary(plainFindings)
	exitCode := report.ExitClean
	switch {
	case c.Seen == 0:
		exitCode = report.ExitCouldNotLook
		summary = text.Bad("Could not look: no node was seen")
	case len(c.Unseen) > 0 || slices.ContainsFunc(c.Findings, (*nodeFinding).Counts):
		exitCode = report.ExitFindings
	}
	c.Result = report.CheckResult(exitCode)
	if c.Seen > 0 {
		summary.Text = strings.TrimSuffix(words.Sentence(summary.Text+" "+c.summary()), ".")
	}
	if len(c.Unseen) > 0 && summary.Tone == text.ToneGood {
		summary.Tone = text.ToneWarn
	}
	return writeCluster(w, c.options, c, &c.coverage, exitCode, func(s *text.Screen) {
		s.Line(summary)
		s.Section(text.Section{Table: c.mainTable()})
		if len(c.Findings) > 0 && !c.options.Wide {
			s.NotesUnder("", "For the cause and the next step, add -o wide, or run `kubectl podresources inspect NAME` on the pod or the node.")
		}
		var limits []string
		for _, sentence := range slices.Sorted(maps.Keys(c.Limits)) {
			limits = append(limits, "On "+words.Counted(c.Limits[sentence], "node")+": "+sentence)
		}
		s.NotesUnder("Limits of what was checked", limits...)
	})
}

func (c *clusterFindings) mainTable() *text.Table {
	t := text.NewTable("Severity", "Node", "Subject", "Finding", "Age")
	for _, f := range c.Findings {
		severity := f.Label()
		if !f.Confirmed {
			severity = text.Faint("unconfirmed")
		} else if f.Stale {
			severity.Text += ", stale"
		}
		t.Add(severity, text.Plain(f.Node), text.Plain(f.Where()), text.Plain(f.Title), text.Plain(words.Age(f.Since, f.takenAt)))
		if c.options.Wide {
			t.Explain(words.Advise(f.Summary, f.NextStep))
		}
	}
	return t
}
