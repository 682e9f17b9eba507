package admission

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestIntersectionsAreThoseOfEachPair(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		highest := []int{4, maxNUMANodes}[seed%2]
		var nodes mask
		for range 1 + random.IntN(8) {
			nodes |= 1 << random.IntN(highest)
		}
		var left, right, want []mask
		for range random.IntN(12) {
			left = append(left, mask(random.Uint64()))
		}
		for range random.IntN(12) {
			right = append(right, mask(random.Uint64())&nodes)
		}
		for _, x := range left {
			for _, y := range right {
				if x&y != 0 {
					want = append(want, x&y)
				}
			}
		}
		slices.Sort(want)
		if got := intersections(left, right); !slices.Equal(got, slices.Compact(want)) {
			t.Fatalf("seed %d: %b and %b gave %b", seed, left, right, got)
		}
	}
}
