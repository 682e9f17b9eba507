package advice

import (
	"slices"
	"sort"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// unblock looks for safe sizes that mend all that blocks the resize, nearest to the desired ones first. room is the
// largest total that the kubelet would admit.
func (s *spec) unblock(room amounts, refused, memoryInUse bool) bool {
	if memoryInUse {
		s.forgetAllocation()
	}
	if !refused {
		for _, shrink := range [...]func(snapshot.Resizable, snapshot.Amount){s.shrink, s.undoRises} {
			s.reset()
			if memoryInUse && !s.undoMemoryLimits() {
				return false
			}
			for _, r := range snapshot.Resizables() {
				most := snapshot.Amount(room[r] - s.advised.Surcharge(r.Request()))
				if s.advised.Total(r.Request()) > max(most, 0) {
					shrink(r, most)
				}
			}
			if s.keepRaisesOfLimitsThatKilled() && s.isSafe() && s.fits(room) {
				return true
			}
		}
	}
	if !s.undoAll() || !s.keepRaisesOfLimitsThatKilled() || !s.isSafe() {
		return false
	}
	// The kubelet checks nothing for a spec that equals its allocation.
	return s.fits(room) || (refused && !memoryInUse)
}

func (s *spec) reset() {
	s.keepsMemoryLimit = false
	for _, p := range s.parts {
		*p.advised = *p.desired
	}
}

func (s *spec) fits(room amounts) bool {
	for _, r := range snapshot.Resizables() {
		if footprint := s.advised.Footprint(r.Request()); footprint > 0 && footprint > room[r] {
			return false
		}
	}
	return true
}

// undoMemoryLimits puts back every memory limit in force that the spec lowers, and not only those that are blocked now:
// a limit near what is in use gets a container killed.
func (s *spec) undoMemoryLimits() bool {
	for _, p := range s.parts {
		if p.lowers(snapshot.MemoryLimit, p.desired[snapshot.MemoryLimit]) && !p.setBack(memory) {
			return false
		}
	}
	return true
}

func (s *spec) undoRises(r snapshot.Resizable, _ snapshot.Amount) {
	for _, p := range s.parts {
		if p.advised[r.Request()] > p.earlier[r.Request()] {
			p.setBack(r)
		}
	}
}

// undoAll fails if the resize also changes a volume, which no line of ours mends.
func (s *spec) undoAll() bool {
	s.reset()
	for _, p := range s.parts {
		if !p.setBack(cpu) || !p.setBack(memory) {
			return false
		}
	}
	return !slices.ContainsFunc(s.pod.Volumes, func(volume snapshot.Volume) bool {
		asked := volume.Sizes.Desired[snapshot.MemoryLimit]
		return volume.Sizes.Allocated[snapshot.MemoryLimit].Or(asked) != asked
	})
}

// shrink cuts the rises in one resource's requests until the pod's total is at most some amount, if that can be done.
func (s *spec) shrink(r snapshot.Resizable, most snapshot.Amount) {
	if request := s.whole.advised[r.Request()]; request.IsSet() {
		s.whole.cutTo(r, most)
		most = s.whole.advised[r.Request()]
	}
	s.shareOut(r, most, func(part) bool { return true })
	// Where an init container sets the total, the regular ones may have more at no cost.
	s.shareOut(r, most, func(p part) bool { return !p.container.Sidecar && !p.container.Init })
	if podLimit := s.whole.advised[r.Limit()]; podLimit != s.whole.desired[r.Limit()] {
		for _, p := range s.containers {
			p.advised[r.Limit()] = min(p.advised[r.Limit()], podLimit)
		}
	}
	// A container that is cut leaves more weight to those with a higher ratio, which raises the whole pod's.
	excess := s.advised.Total(r.Limit()) - s.mostPodLimit(r)
	for _, p := range s.containers {
		if excess > 0 && p.changes(r) && !p.isBack(r) {
			cut := max(min(excess, p.advised[r.Limit()]-max(p.advised[r.Request()], p.inForce[r.Limit()])), 0)
			p.advised[r.Limit()] -= cut
			excess -= cut
		}
	}
}

// shareOut lets each of some containers rise by the same amount, or by what it asked if that is less. So the largest
// rises are cut first.
func (s *spec) shareOut(r snapshot.Resizable, most snapshot.Amount, isAmong func(part) bool) {
	step := [...]snapshot.Amount{cpu: 1, memory: 1 << 10}[r]
	var rising []part
	var largest snapshot.Amount
	for _, p := range s.containers {
		if isAmong(p) && p.desired[r.Request()] > p.floor(r) && (!p.changes(r) || !p.lowers(r.Limit(), p.desired[r.Limit()])) {
			rising = append(rising, p)
			largest = max(largest, p.desired[r.Request()]-p.floor(r))
		}
	}
	cutAndFits := func(steps int) bool {
		for _, p := range rising {
			p.cutTo(r, p.floor(r)+snapshot.Amount(steps)*step)
		}
		return s.advised.OfContainers(r.Request()) <= most
	}
	tooMany := sort.Search(int(largest/step)+2, func(steps int) bool { return !cutAndFits(steps) })
	cutAndFits(max(tooMany-1, 0))
}

// floor is the request that a part had. One that the resize added cannot be removed again.
func (p part) floor(r snapshot.Resizable) snapshot.Amount {
	if earlier := p.earlier[r.Request()]; earlier.IsSet() {
		return earlier
	}
	return [...]snapshot.Amount{cpu: 1, memory: 1 << 20}[r]
}

// cutTo advises at most some request, with a limit in the desired ratio. Where that limit would be below the one in
// force, or the container has exclusive CPUs, only the earlier size is safe.
func (p part) cutTo(r snapshot.Resizable, request snapshot.Amount) {
	asked, limit := p.desired[r.Request()], p.desired[r.Limit()]
	p.advised[r.Request()] = asked
	p.advised[r.Limit()] = limit
	if request >= asked || asked <= p.floor(r) {
		return
	}
	request = max(request, p.floor(r))
	if limit.IsSet() {
		limit = limitInRatio(request, limit, asked)
		if whole := limit &^ (1<<20 - 1); r == memory && whole > request && !p.lowers(r.Limit(), whole) {
			limit = whole
		}
	}
	isPinned := r == cpu && p.container != nil && !p.container.Holding.CPUs.IsEmpty()
	if request == p.earlier[r.Request()] || p.lowers(r.Limit(), limit) || isPinned {
		p.setBack(r)
		return
	}
	p.advised[r.Request()] = request
	p.advised[r.Limit()] = limit
}
