package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// misalignedText has sentences on each of the first few holders that no one NUMA node has all of.
func misalignedText(holders []*Holder) (notes []string) {
	misaligned := slices.DeleteFunc(slices.Clone(holders), func(h *Holder) bool { return h.container.Misaligned == nil })
	for _, h := range misaligned[:min(len(misaligned), words.MaxNamesInSentence)] {
		notes = append(notes, "Not within one NUMA node: "+h.Name()+". "+whereText(h.container.Misaligned))
	}
	if rest := len(misaligned) - len(notes); rest > 0 {
		notes = append(notes, fmt.Sprintf("Not within one NUMA node either: %d more.", rest))
	}
	return notes
}

func whereText(where *snapshot.Misalignment) string {
	var parts []string
	switch {
	case where.CPUs.IsEmpty():
	case where.IsPinned:
		parts = append(parts, "its CPUs are on "+NodeName(where.CPUs))
	default:
		parts = append(parts, "it has no exclusive CPUs, and may run on "+NodeName(where.CPUs))
	}
	if !where.Memory.IsEmpty() {
		parts = append(parts, "its pinned memory is on "+NodeName(where.Memory))
	}
	if len(where.Devices) > 0 {
		var all snapshot.IDSet
		for _, nodes := range where.Devices {
			all = all.With(nodes)
		}
		parts = append(parts, "it has devices on "+NodeName(all))
	}
	return words.Sentence(strings.Join(parts, "; "))
}
