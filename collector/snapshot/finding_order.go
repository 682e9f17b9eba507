package snapshot

import (
	"cmp"
	"slices"
)

// WorstFirst orders findings for a reader: those that count, the unconfirmed and then notes, each by severity.
func WorstFirst(a, b *Finding) int {
	return cmp.Or(cmp.Compare(a.group(), b.group()), cmp.Compare(slices.Index(Severities(), a.Severity), slices.Index(Severities(), b.Severity)))
}

func (f *Finding) group() int {
	switch {
	case f.Counts():
		return 0
	case !f.IsNote():
		return 1
	default:
		return 2
	}
}
