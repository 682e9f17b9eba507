package advice

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// roomToGoBack returns how much more of the node a hurt pod needs for the requests that it had.
func roomToGoBack(pod *snapshot.Pod) (more amounts) {
	back := sizes.Desired(pod)
	isHurt := raiseRequests(&back.Whole, pod.HarmedBelow)
	for i := range pod.Containers {
		isHurt = raiseRequests(&back.Containers[i], pod.Containers[i].HarmedBelow) || isHurt
	}
	if !isHurt {
		return more
	}
	now := sizes.Desired(pod)
	for _, r := range snapshot.Resizables() {
		if request := back.Whole[r.Request()]; request.IsSet() {
			back.Whole[r.Request()] = max(request, back.OfContainers(r.Request()))
		}
		more[r] = max(back.Footprint(r.Request())-now.Footprint(r.Request()), 0)
	}
	return more
}

func raiseRequests(size *snapshot.Size, to snapshot.Size) (hasRaised bool) {
	for _, r := range snapshot.Resizables() {
		if to[r.Request()].IsSet() && to[r.Request()] > size[r.Request()] {
			size[r.Request()] = to[r.Request()]
			hasRaised = true
		}
	}
	return hasRaised
}

// keepRaisesOfLimitsThatKilled leaves a higher memory limit as it was asked for where the one in force has just killed.
// It needs no room on the node. A Guaranteed pod's limit must equal its request, so that pod gets any part of the rise.
// It fails where a container would stay at the limit that killed it.
func (s *spec) keepRaisesOfLimitsThatKilled() bool {
	for _, p := range s.parts {
		asked := p.desired[snapshot.MemoryLimit]
		if !s.hasJustKilled(p) || !p.inForce[snapshot.MemoryLimit].IsBelow(asked) || p.advised[snapshot.MemoryLimit] >= asked {
			continue
		}
		if s.pod.Status.QOSClass != sizes.Guaranteed {
			p.advised[snapshot.MemoryLimit] = asked
			s.keepsMemoryLimit = true
		} else if p.advised[snapshot.MemoryLimit] <= p.inForce[snapshot.MemoryLimit] {
			return false
		}
	}
	return true
}

// hasJustKilled reports whether a part's memory limit may be the one that killed a container around the open resize.
func (s *spec) hasJustKilled(p part) bool {
	if p.container != nil {
		return s.pod.Resize.FollowsKillOf(p.container)
	}
	return slices.ContainsFunc(s.containers, s.hasJustKilled)
}
