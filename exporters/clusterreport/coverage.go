package clusterreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// Unseen is a node of which a report says nothing, or not all.
type Unseen struct {
	// Node is empty where it is not known which nodes there are.
	Node string `json:"node,omitempty"`
	// Exporter is the pod that was tried, for a node that gave no snapshot.
	Exporter string `json:"exporter,omitempty"`
	// Partly is set for a node that also counts as seen.
	Partly bool   `json:"partly,omitempty"`
	Reason string `json:"reason"`
	Remedy string `json:"remedy"`
}

// coverage is how much of a cluster a report has seen.
type coverage struct {
	Seen      int      `json:"nodesSeen"`
	Unseen    []Unseen `json:"notSeen"`
	keptBytes atomic.Int64
}

// recordNode counts a node as seen if some sources are all up, and else as unseen.
func (c *coverage) recordNode(snap *snapshot.Snapshot, needed ...snapshot.SourceName) bool {
	for _, name := range needed {
		if !snap.IsUp(name) {
			c.recordUnseen(snap.Node, "its exporter's "+string(name)+" source is down or off")
			return false
		}
	}
	c.Seen++
	return true
}

// InspectRemedy is for a node whose exporter answers, and cannot see enough.
const InspectRemedy = "run `kubectl podresources inspect NODE`, which says what to change"

func (c *coverage) recordUnseen(node, reason string) {
	c.record(Unseen{Node: node, Reason: reason, Remedy: InspectRemedy})
}

// recordOutages notes that a node was seen only in part, if any of some sources is down. With none named, all count.
func (c *coverage) recordOutages(snap *snapshot.Snapshot, used ...snapshot.SourceName) {
	if reason := outagesText(snap, used); reason != "" {
		c.record(Unseen{Node: snap.Node, Partly: true, Reason: reason, Remedy: InspectRemedy})
	}
}

func (c *coverage) record(unseen Unseen) {
	if c.keep(unseen) {
		c.Unseen = append(c.Unseen, unseen)
	}
}

// outagesText is empty if none of some sources, or else of all, is down.
func outagesText(snap *snapshot.Snapshot, used []snapshot.SourceName) string {
	var down []string
	for _, source := range snap.Sources {
		if !source.Up && (used == nil || slices.Contains(used, source.Name)) {
			down = append(down, string(source.Name))
		}
	}
	if down == nil {
		return ""
	}
	return "what its exporter reads from these sources is missing or old, since they are down: " +
		words.Names(down)
}

// WriteOutages follows the report on one node or pod with what it could not see, if a source is down.
func WriteOutages(s *text.Screen, snap *snapshot.Snapshot) {
	if reason := outagesText(snap, nil); reason != "" {
		writeUnseen(s, []Unseen{{Node: snap.Node, Partly: snap.CouldLook(), Reason: reason}})
	}
}

func (c *coverage) finish(unseen []Unseen) {
	c.Unseen = append(append([]Unseen{}, unseen...), c.Unseen...)
	slices.SortStableFunc(c.Unseen, func(a, b Unseen) int { return cmp.Compare(a.Node, b.Node) })
}

// summary returns words such as "on 3 nodes (1 only in part), and 1 not seen".
func (c *coverage) summary() string {
	var partly, wholly int
	for _, unseen := range c.Unseen {
		if unseen.Partly {
			partly++
		} else if unseen.Node != "" {
			wholly++
		}
	}
	phrase := "on " + words.Counted(c.Seen, "node")
	if partly > 0 {
		phrase += fmt.Sprintf(" (%d only in part)", partly)
	}
	if wholly > 0 {
		phrase += fmt.Sprintf(", and %d not seen", wholly)
	}
	return phrase
}

// exitCode is for a report that only lists.
func (c *coverage) exitCode() int {
	if c.Seen == 0 {
		return report.ExitCouldNotLook
	}
	return report.ExitClean
}

// noneText says that there is none of something, unless a node that could have some was not seen.
func (c *coverage) noneText(sentence string) string {
	if len(c.Unseen) > 0 {
		return "None in what was seen."
	}
	return sentence
}

// label names the node, with the pod that was tried.
func (u Unseen) label() string {
	switch {
	case u.Node == "":
		return "Any other node"
	case u.Partly:
		return u.Node + " (in part)"
	case u.Exporter != "":
		return u.Node + " (" + u.Exporter + ")"
	default:
		return u.Node
	}
}

// writeUnseen writes each reason once, with its nodes.
func writeUnseen(s *text.Screen, all []Unseen) {
	var reasons []snapshot.Explanation
	nodes := map[snapshot.Explanation][]string{}
	for _, one := range all {
		reason := words.Advise(words.Sentence(one.Reason), words.Sentence(one.Remedy))
		if nodes[reason] == nil {
			reasons = append(reasons, reason)
		}
		nodes[reason] = append(nodes[reason], one.label())
	}
	if len(reasons) > 0 {
		s.Heading("Not seen")
	}
	for _, reason := range reasons {
		for batch := range slices.Chunk(nodes[reason], words.MaxNamesInSentence) {
			s.Paragraph(text.Indent, text.Warn(strings.Join(batch, ", ")))
		}
		s.Explain(text.Indent+text.Indent, reason)
	}
}
