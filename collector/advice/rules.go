package advice

import (
	"math/bits"

	"github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// isSafe reports whether the advised sizes change something, neither the API server nor the kubelet is known to rule
// them out, and they lower no limit below the one in force.
func (s *spec) isSafe() bool {
	changes := false
	for _, r := range snapshot.Resizables() {
		for _, p := range s.parts {
			if !p.changes(r) {
				continue
			}
			if !s.hasSafeLimit(p, r) {
				return false
			}
			changes = true
		}
		if s.keepsRatios(r) && s.advised.Total(r.Limit()) > s.mostPodLimit(r) {
			return false
		}
	}
	return changes && !resize.IsRuledOut(s.state, s.advised)
}

// hasSafeLimit keeps a limit within the ratio to its request that the API server last took, as a LimitRange may bound it.
func (s *spec) hasSafeLimit(p part, r snapshot.Resizable) bool {
	limit, askedLimit := p.advised[r.Limit()], p.desired[r.Limit()]
	switch {
	case !limit.IsSet():
		return true
	case limit != askedLimit && p.lowers(r.Limit(), limit):
		return false
	default:
		return p.isBack(r) || !s.keepsRatios(r) || limit <= limitInRatio(p.advised[r.Request()], askedLimit, p.desired[r.Request()])
	}
}

func (s *spec) keepsRatios(r snapshot.Resizable) bool {
	return !s.waivesRatios && (r == cpu || !s.keepsMemoryLimit)
}

// mostPodLimit is for a LimitRange of the type Pod. It allows the ratio of the desired totals, and allowed the earlier.
func (s *spec) mostPodLimit(r snapshot.Resizable) snapshot.Amount {
	request := s.advised.Total(r.Request())
	return max(
		limitInRatio(request, s.desired.Total(r.Limit()), s.desired.Total(r.Request())),
		limitInRatio(request, s.earlier.Total(r.Limit()), s.earlier.Total(r.Request())),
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
