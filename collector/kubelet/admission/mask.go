package admission

import (
	"iter"
	"math/bits"
)

// mask is a set of NUMA nodes. Bit i stands for layout.numaNodes[i].
type mask uint64

const (
	maxNUMANodes = 64
	// maxHintedNodes bounds the nodes whose every subset is tried. A kubelet's own limit is 8, unless it is raised.
	maxHintedNodes = 12
)

func (m mask) count() int { return bits.OnesCount64(uint64(m)) }

func (m mask) within(other mask) bool { return m&^other == 0 }

// lowest returns the position of the lowest bit.
func (m mask) lowest() int { return bits.TrailingZeros64(uint64(m)) }

// subsets yields each one that is not empty, in rising order.
func (m mask) subsets() iter.Seq[mask] {
	return func(yield func(mask) bool) {
		for subset := m & -m; subset != 0; subset = (subset - m) & m {
			if !yield(subset) {
				return
			}
		}
	}
}

// indexAmong returns the place, among the subsets of some nodes in rising order, of what the mask has of those nodes.
func (m mask) indexAmong(nodes mask) (index int) {
	if nodes&(nodes+1) == 0 { // no node below the highest is left out
		return int(m & nodes)
	}
	bit := 1
	for node := range nodes.indexes() {
		if m&(1<<node) != 0 {
			index |= bit
		}
		bit *= 2
	}
	return index
}

// indexes yields the position of each bit.
func (m mask) indexes() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := m; rest != 0; rest &= rest - 1 {
			if !yield(rest.lowest()) {
				return
			}
		}
	}
}
