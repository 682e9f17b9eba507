package advice

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// extent is how much of an old size a line puts back.
type extent int

const (
	// withAllRequests also puts back a request that was lowered without its limit.
	withAllRequests extent = iota
	withOwnRequests
	// limitsAlone needs no room on the node.
	limitsAlone
)

// Restore returns the line that undoes what a closed resize lowered, or nil if there is no safe one. It puts back every
// limit that the changes lowered, and as many requests as the node has room for. An amount that is Unknown in Old is left alone.
func (n *Node) Restore(pod *snapshot.Pod, changes []snapshot.SizeChange) *snapshot.ResizeAdvice {
	if !canResize(pod) {
		return nil
	}
	room := n.roomFor(pod)
	for _, extent := range []extent{withAllRequests, withOwnRequests, limitsAlone} {
		spec := newSpec(pod, n.state)
		if !spec.undoBlocked() {
			return nil
		}
		if !spec.restore(oldSizes(changes), extent) || !spec.isSafe() {
			continue
		}
		if extent != limitsAlone && !spec.fits(room.forReturn()) {
			continue
		}
		advice := &snapshot.ResizeAdvice{
			LimitsAlone:  extent == limitsAlone,
			DropsBlocked: pod.Resize.IsBlocked(),
			RoomUnknown:  extent != limitsAlone && !spec.fits(room.forLine()),
		}
		spec.writeLine(advice)
		return advice
	}
	return nil
}

// undoBlocked advises the sizes from before the open resize, if that is blocked. The kubelet takes a pod's sizes as a
// whole, so it would hold any line up.
func (s *spec) undoBlocked() bool {
	if !s.pod.Resize.IsBlocked() {
		return true
	}
	if s.pod.Resize.State(snapshot.Error) != nil {
		s.forgetAllocation()
	}
	return s.undoAll() && s.keepRaisesOfLimitsThatKilled()
}

// forgetAllocation is for a resize of which the kubelet has applied none of the allocated sizes.
func (s *spec) forgetAllocation() {
	for _, p := range s.parts {
		*p.earlier = *p.inForce
	}
}

// restore advises the old sizes, by container, wherever the advised ones are lower. It reports whether it raised any.
func (s *spec) restore(old map[string]snapshot.Size, extent extent) bool {
	s.waivesRatios = extent == limitsAlone
	hasRaised := false
	for _, p := range s.parts {
		*p.earlier = old[p.name()].Or(*p.advised)
		for _, r := range snapshot.Resizables() {
			// A pod-level request must cover those of its containers.
			withLoneRequest := extent == withAllRequests || (extent == withOwnRequests && p == s.whole)
			isLower := p.hasLowerLimit(r) || (withLoneRequest && p.hasLowerRequestAlone(r))
			if !isLower {
				continue
			}
			request := p.advised[r.Request()]
			if !p.setBack(r) {
				return false
			}
			if extent == limitsAlone {
				p.advised[r.Request()] = request
			}
			hasRaised = true
		}
	}
	for _, r := range snapshot.Resizables() {
		s.coverContainers(r)
	}
	return hasRaised
}

func (p part) hasLowerLimit(r snapshot.Resizable) bool {
	return p.advised[r.Limit()].IsBelow(p.earlier[r.Limit()])
}

func (p part) hasLowerRequestAlone(r snapshot.Resizable) bool {
	hasSameLimit := !resize.Differ(p.earlier[r.Limit()], p.advised[r.Limit()])
	return hasSameLimit && p.earlier[r.Request()] > p.advised[r.Request()]
}

// coverContainers raises the pod-level sizes to those that the line gives its containers, which can have no more than their pod.
func (s *spec) coverContainers(r snapshot.Resizable) {
	if !slices.ContainsFunc(s.containers, func(p part) bool { return p.changes(r) }) {
		return
	}
	whole := s.whole.advised
	request, limit := whole[r.Request()], whole[r.Limit()]
	if request.IsSet() {
		request = max(request, s.advised.OfContainers(r.Request()))
	}
	if limit.IsSet() {
		limit = max(limit, request)
		for _, p := range s.containers {
			if p.changes(r) {
				limit = max(limit, p.advised[r.Limit()])
			}
		}
	}
	if request == whole[r.Request()] && limit == whole[r.Limit()] {
		return
	}
	if sizes.IsGuaranteed(*whole) {
		request = limit
	}
	s.waivesRatios = s.waivesRatios || request == whole[r.Request()]
	whole[r.Request()] = request
	whole[r.Limit()] = limit
}
