// Package report words the snapshots of many nodes, as text or JSON.
package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	nodereport "github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/internal/text"
	"github.com/podresources/podresources-exporter/internal/words"
)

// Options chooses a report's form.
type Options struct {
	JSON bool
	// Color adds ANSI colours to text.
	Color bool
	// Wide adds columns and advice to the tables of a cluster.
	Wide bool
	// Namespace, if set, keeps a cluster's report to the pods in it.
	Namespace string
}

// Node returns the options for a report on one node.
func (o Options) Node() nodereport.Options { return nodereport.Options{JSON: o.JSON, Color: o.Color} }

// Cluster is a report on many nodes. It keeps only what it will show of each.
type Cluster interface {
	// Topic is the excerpt of each snapshot that Add needs.
	Topic() snapshot.Topic
	// Add takes one node. It is for one goroutine at a time.
	Add(*snapshot.Snapshot)
	// Write ends the report, and names the nodes that did not answer. Its exit code is 2 if it could not be written.
	Write(w io.Writer, unseen []Unseen) (exitCode int, err error)
}

// Unseen is a node of which a report says nothing, or not all.
type Unseen struct {
	// Node is empty where it is not known which nodes there are.
	Node   string `json:"node,omitempty"`
	Reason string `json:"reason"`
	Remedy string `json:"remedy"`
}

// coverage is how much of a cluster a report has seen.
type coverage struct {
	Seen   int      `json:"nodesSeen"`
	Unseen []Unseen `json:"notSeen"`
}

// recordNode counts a node as seen if some sources are all up, and else as unseen.
func (c *coverage) recordNode(snap *snapshot.Snapshot, needed ...snapshot.SourceName) bool {
	for _, name := range needed {
		if !nodereport.Source(snap, name).Up {
			c.recordUnseen(snap.Node, "its exporter's "+string(name)+" source is down or off")
			return false
		}
	}
	c.Seen++
	return true
}

func (c *coverage) recordUnseen(node, reason string) {
	c.Unseen = append(c.Unseen, Unseen{node, reason, "run `kubectl podresources inspect NODE`, which says what to change"})
}

func (c *coverage) finish(unseen []Unseen) {
	c.Unseen = append(append([]Unseen{}, unseen...), c.Unseen...)
	slices.SortStableFunc(c.Unseen, func(a, b Unseen) int { return cmp.Compare(a.Node, b.Node) })
}

// summary returns words such as "on 3 nodes, and 1 not seen".
func (c *coverage) summary() string {
	phrase := "on " + words.Counted(c.Seen, "node")
	if named := len(slices.DeleteFunc(slices.Clone(c.Unseen), func(u Unseen) bool { return u.Node == "" })); named > 0 {
		phrase += fmt.Sprintf(", and %d not seen", named)
	}
	return phrase
}

// exitCode is for a report that only lists.
func (c *coverage) exitCode() int {
	if c.Seen == 0 {
		return nodereport.ExitCouldNotLook
	}
	return nodereport.ExitClean
}

// writeUnseen writes each reason once, with its nodes.
func writeUnseen(s *text.Screen, all []Unseen) {
	var reasons []Unseen
	nodes := map[Unseen][]string{}
	for _, one := range all {
		reason := Unseen{Reason: one.Reason, Remedy: one.Remedy}
		if nodes[reason] == nil {
			reasons = append(reasons, reason)
		}
		nodes[reason] = append(nodes[reason], cmp.Or(one.Node, "Any other node"))
	}
	if len(reasons) > 0 {
		s.Heading("Not seen")
	}
	for _, reason := range reasons {
		for batch := range slices.Chunk(nodes[reason], words.MaxNamesInSentence) {
			s.Paragraph(text.Indent, text.Warn(strings.Join(batch, ", ")))
		}
		s.Explain(text.Indent+text.Indent, words.Advise(words.Sentence(reason.Reason), words.Sentence(reason.Remedy)))
	}
}

// writeCluster writes a document as JSON or, through write, for a terminal.
func writeCluster(w io.Writer, options Options, document any, c *coverage, exitCode int, write func(*text.Screen)) (int, error) {
	var err error
	if options.JSON {
		err = text.WriteJSON(w, document)
	} else {
		s := text.NewScreen(w, options.Color)
		write(s)
		writeUnseen(s, c.Unseen)
		err = s.Close()
	}
	if err != nil {
		return nodereport.ExitCouldNotLook, err
	}
	return exitCode, nil
}

func (o Options) includes(pod snapshot.PodRef) bool {
	return o.Namespace == "" || pod.Namespace == o.Namespace
}

// ifWide leaves a column empty, and so out, unless the table is wide.
func (o Options) ifWide(phrase string) text.Cell {
	if !o.Wide {
		return text.Cell{}
	}
	return text.Plain(phrase)
}
