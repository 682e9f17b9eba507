package advice

import (
	"math/bits"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// isSafe reports whether the advised sizes change something, the API server would take them, and they lower no limit
// below the one in force.
func (s *spec) isSafe() bool {
	changes := false
	for _, r := range resources() {
		for i := range s.parts {
			if p := &s.parts[i]; p.changes(r) {
				if changes = true; !s.isSafeFor(p, r) {
					return false
				}
			}
		}
		if !s.podCoversContainers(r) {
			return false
		}
		if !s.waivesRatios && s.total(r.limit(), advisedSize) > s.mostPodLimit(r) {
			return false
		}
	}
	return changes && s.isGuaranteed(advisedSize) == s.isGuaranteed(desiredSize)
}

func (s *spec) isSafeFor(p *part, r resource) bool {
	request, limit, askedLimit := p.advised[r.request()], p.advised[r.limit()], p.desired[r.limit()]
	switch {
	case !limit.IsSet():
		return true
	case request > limit, limit != askedLimit && p.lowers(r.limit(), limit):
		return false
	case r == memory && limit < askedLimit && p.container != nil && !slices.Contains(p.container.RestartsOn, r.name()) && isRelease(s.kubeletVersion, 33):
		return false // that API server lets a spec's memory limit fall only with a restart, even if it was never in force
	default:
		return p.isBack(r) || s.waivesRatios || limit <= limitInRatio(request, askedLimit, p.desired[r.request()])
	}
}

// podCoversContainers is the API server's check of pod-level sizes.
func (s *spec) podCoversContainers(r resource) bool {
	request, limit := s.whole.advised[r.request()], s.whole.advised[r.limit()]
	if request.IsSet() && s.ofContainers(r.request(), advisedSize) > request {
		return false
	}
	isFinishedAbove := slices.ContainsFunc(s.pod.Requests.FinishedInit, func(init snapshot.FinishedInit) bool {
		return init.Largest[r.limit()] > limit && init.Largest[r.limit()] <= s.whole.desired[r.limit()]
	})
	return !limit.IsSet() || !isFinishedAbove && !slices.ContainsFunc(s.containers, func(p part) bool {
		// Before 1.38 only a regular container is checked, so the spec may have a sidecar above the pod's limit.
		wasAbove := p.desired[r.limit()] > s.whole.desired[r.limit()] && !p.changes(r)
		return p.advised[r.limit()] > limit && !wasAbove
	})
}

// mostPodLimit is for a LimitRange of the type Pod. It allows the ratio of the desired totals, and allowed the earlier.
func (s *spec) mostPodLimit(r resource) snapshot.Amount {
	request := s.total(r.request(), advisedSize)
	return max(
		limitInRatio(request, s.total(r.limit(), desiredSize), s.total(r.request(), desiredSize)),
		limitInRatio(request, s.total(r.limit(), earlierSize), s.total(r.request(), earlierSize)),
	)
}

// limitInRatio returns the largest limit for a request that is within the ratio of another limit to its request.
func limitInRatio(request, otherLimit, otherRequest snapshot.Amount) snapshot.Amount {
	high, low := bits.Mul64(uint64(max(request, 0)), uint64(max(otherLimit, 0)))
	if high >= uint64(max(otherRequest, 0)) {
		return unbounded
	}
	limit, _ := bits.Div64(high, low, uint64(otherRequest))
	return snapshot.Amount(min(limit, unbounded))
}

// isGuaranteed tells the QoS class, as a line removes nothing and so makes no pod BestEffort.
func (s *spec) isGuaranteed(size func(*part) *snapshot.Size) bool {
	if s.hasPodLevelSizes() {
		return size(s.whole).IsGuaranteed()
	}
	for i := range s.containers {
		if !size(&s.containers[i]).IsGuaranteed() {
			return false
		}
	}
	return !slices.ContainsFunc(s.pod.Requests.FinishedInit, func(init snapshot.FinishedInit) bool { return !init.Guaranteed })
}
