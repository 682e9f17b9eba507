package admission

import (
	"cmp"
	"iter"
	"math/bits"
)

// mask is a set of NUMA nodes. Bit i stands for machine.numaNodes[i].
type mask uint64

const (
	maxNUMANodes = 64
	// maxHintedNodes bounds the nodes whose every subset is tried. A kubelet's own limit is 8, unless it is raised.
	maxHintedNodes = 12
)

func (m mask) count() int { return bits.OnesCount64(uint64(m)) }

func (m mask) within(other mask) bool { return m&^other == 0 }

// narrowestFirst is the kubelet's order of preference.
func narrowestFirst(a, b mask) int {
	return cmp.Or(cmp.Compare(a.count(), b.count()), cmp.Compare(a, b))
}

// subsets yields each one that is not empty.
func (m mask) subsets() iter.Seq[mask] {
	return func(yield func(mask) bool) {
		for subset := m & -m; subset != 0; subset = (subset - m) & m {
			if !yield(subset) {
				return
			}
		}
	}
}

// indexes yields the position of each bit.
func (m mask) indexes() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := m; rest != 0; rest &= rest - 1 {
			if !yield(bits.TrailingZeros64(uint64(rest))) {
				return
			}
		}
	}
}
