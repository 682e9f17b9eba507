package aftermath

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// These are fractions of the periods in which a container ran.
	fewPeriods, mostPeriods = 0.2, 0.5
	// minPeriods keeps a short burst from counting. It is five seconds of work.
	minPeriods = 50
	// throttlingEndsAfter is for a container that has gone idle, whose fraction since the resize no longer moves.
	throttlingEndsAfter = 5 * time.Minute
)

// periods counts those of a CPU quota.
type periods struct{ all, throttled int64 }

func (p periods) since(earlier periods) periods {
	return periods{p.all - earlier.all, p.throttled - earlier.throttled}
}

// throttledPart is 0 for no periods, as a container with no quota has.
func (p periods) throttledPart() float64 { return float64(p.throttled) / float64(max(p.all, 1)) }

// throttlingAfter returns one harm at most. Under a pod's limit that is its most throttled cgroup's, since its
// containers inherit the quota.
func (p *podHistory) throttlingAfter(now time.Time, s *shrink, harm polldata.Harm) []polldata.Harm {
	s.harmUntil = time.Time{}
	for name, part := range p.partsUnder(s.change) {
		atResize, isKnown := s.before.periods[name]
		before, since := atResize.since(part.atLastRaise).throttledPart(), part.total.since(atResize)
		until := part.throttledAt.Add(throttlingEndsAfter)
		if isKnown && before < fewPeriods && since.all >= minPeriods && since.throttledPart() > max(mostPeriods, harm.ThrottledSince) && now.Before(until) {
			harm.ThrottledBefore, harm.ThrottledSince, s.harmUntil = before, since.throttledPart(), until
		}
	}
	if s.harmUntil.IsZero() {
		return nil
	}
	harm.Kind, harm.Container = snapshot.KindThrottledAfterResize, s.change.Container
	return []polldata.Harm{harm}
}
