package records

import (
	"reflect"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// HaveSameFacts reports whether two records differ at most in their findings' words and advice. Those have figures that
// can move with every poll, such as the memory in use, and the next exporter makes them anew as soon as it can see.
func HaveSameFacts(a, b Node) bool { return reflect.DeepEqual(withoutWords(a), withoutWords(b)) }

func withoutWords(node Node) Node {
	node.Findings.Confirmed = slices.Clone(node.Findings.Confirmed)
	for i := range node.Findings.Confirmed {
		finding := &node.Findings.Confirmed[i].Finding
		finding.Explanation = snapshot.Explanation{}
		finding.Advice = nil
	}
	return node
}
