package eviction

import (
	"cmp"
	"math"
	"slices"
)

const (
	// maxSearchSteps is enough to try every set of 14 pods. Beyond it, the best set found so far stands.
	maxSearchSteps = 1 << 15
	// maxSearchedSet is the size of a greedy set beyond which so few steps would not improve on it.
	maxSearchedSet = 24
)

// cheapestSet takes candidates that are enough together. One pod with a loss costs more than any number without.
func cheapestSet(candidates []*candidate, needs []int64) []*candidate {
	var withLoss, plain []*candidate
	for _, c := range slices.Backward(candidates) {
		if c.hasLoss {
			withLoss = append(withLoss, c)
		} else {
			plain = append(plain, c)
		}
	}
	for _, group := range [...][]*candidate{withLoss, plain} {
		slices.SortFunc(group, func(a, b *candidate) int {
			if a.share != b.share {
				return cmp.Compare(b.share, a.share)
			}
			return slices.Compare(b.frees, a.frees)
		})
	}
	best := greedySet(withLoss, lackAfter(needs, plain))
	best = withoutNeedless(append(best, greedySet(plain, lackAfter(needs, best))...), needs)
	if len(best) > maxSearchedSet {
		return best
	}

	s := search{candidates: slices.Concat(withLoss, plain), firstPlain: len(withLoss), needs: needs, lack: lackAfter(needs, nil), best: best}
	for _, c := range best {
		s.bestCost += s.costOf(c)
	}
	s.summarize()
	s.extend(0, 0)
	return s.best
}

// greedySet keeps taking the candidate that meets the most of what is left. With one need, no set is smaller.
func greedySet(candidates []*candidate, lack lacking) (chosen []*candidate) {
	for candidates = slices.Clone(candidates); !lack.isMet() && len(candidates) > 0; {
		best := 0
		bestShare := 0.0
		for i, c := range candidates {
			if share := lack.shareOf(c, lack); share > bestShare {
				best = i
				bestShare = share
			}
		}
		lack.take(candidates[best])
		chosen = append(chosen, candidates[best])
		candidates = slices.Delete(candidates, best, best+1)
	}
	return chosen
}

// search looks for a cheaper set than best, by branch and bound.
type search struct {
	// candidates has those with a loss first, and each kind by falling share.
	candidates []*candidate
	firstPlain int
	needs      []int64
	// largest and total are, for each need, what the candidates from each index on would free.
	largest, total [][]int64

	chosen, best    []*candidate
	lack            lacking
	bestCost, steps int
}

func (s *search) costOf(c *candidate) int {
	if c.hasLoss {
		return 1 + s.lossCost()
	}
	return 1
}

func (s *search) lossCost() int { return len(s.candidates) + 1 }

func (s *search) summarize() {
	for need := range s.needs {
		largest := make([]int64, len(s.candidates)+1)
		total := make([]int64, len(s.candidates)+1)
		for i, c := range slices.Backward(s.candidates) {
			largest[i] = max(largest[i+1], c.frees[need])
			total[i] = total[i+1] + c.frees[need]
		}
		s.largest = append(s.largest, largest)
		s.total = append(s.total, total)
	}
}

// extend tries each candidate from an index on as the next of the chosen ones, which have a cost so far.
func (s *search) extend(from, cost int) {
	if s.lack.isMet() {
		s.best = slices.Clone(s.chosen)
		s.bestCost = cost
		return
	}
	for i := from; i < len(s.candidates) && s.steps < maxSearchSteps; i++ {
		c := s.candidates[i]
		s.steps++
		if i > from && i != s.firstPlain && slices.Equal(c.frees, s.candidates[i-1].frees) {
			continue // its like was just tried
		}
		if least, possible := s.leastCost(i); !possible || cost+least >= s.bestCost {
			if !c.hasLoss {
				return
			}
			i = s.firstPlain - 1 // the bound only rises for the others with a loss
			continue
		}
		s.chosen = append(s.chosen, c)
		s.lack.take(c)
		s.extend(i+1, cost+s.costOf(c))
		s.lack.putBack(c)
		s.chosen = s.chosen[:len(s.chosen)-1]
	}
}

// leastCost is a lower bound on what meeting the lack costs, with the candidate at an index and some later ones.
func (s *search) leastCost(from int) (cost int, possible bool) {
	next := s.candidates[from]
	pods := int64(1)
	var losses int64
	var shareLeft float64
	for need, left := range s.lack {
		if left <= 0 {
			continue
		}
		largest := s.largest[need][from]
		if left > s.total[need][from] {
			return 0, false
		}
		pods = max(pods, (left+largest-1)/largest)
		shareLeft += float64(left) / float64(s.needs[need])
		if next.hasLoss {
			losses = max(losses, 1, (left-s.total[need][s.firstPlain]+largest-1)/largest)
		}
	}
	largestShare := next.share
	if next.hasLoss && s.firstPlain < len(s.candidates) {
		largestShare = max(largestShare, s.candidates[s.firstPlain].share)
	}
	const roundingError = 1e-6
	return max(int(pods), int(math.Ceil(shareLeft/largestShare-roundingError))) + int(losses)*s.lossCost(), true
}
