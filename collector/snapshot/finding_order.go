package snapshot

import (
	"cmp"
	"slices"
)

// WorstFirst orders findings for a reader: those that count, the unconfirmed and then notes, each by severity.
func WorstFirst(a, b *Finding) int {
	group := func(f *Finding) int { return slices.Index([]bool{f.Counts(), !f.IsNote(), true}, true) }
	return cmp.Or(cmp.Compare(group(a), group(b)), cmp.Compare(slices.Index(Severities(), a.Severity), slices.Index(Severities(), b.Severity)))
}
