package polldata

import (
	"cmp"
	"time"
)

// Earliest returns the earliest of some deadlines, of which a zero one is none.
func Earliest(deadlines ...time.Time) (earliest time.Time) {
	for _, deadline := range deadlines {
		if earliest.IsZero() || (!deadline.IsZero() && deadline.Before(earliest)) {
			earliest = deadline
		}
	}
	return earliest
}

// After returns the deadline of a timer, which is none for one that has not started.
func After(started time.Time, wait time.Duration) time.Time {
	if started.IsZero() {
		return started
	}
	return started.Add(wait)
}

// SinceWhen starts, keeps or clears the time since which a condition has held. It is zero while that does not.
func SinceWhen(holds bool, since, now time.Time) time.Time {
	if !holds {
		return time.Time{}
	}
	return cmp.Or(since, now)
}

// Schedule spaces out a read that need not happen on every poll of a busy node.
type Schedule struct {
	Period time.Duration
	last   time.Time
}

// Advance starts the next period, and reports true, if this one is nearly over. The slack keeps a poll that comes a
// moment early from putting the read off by a whole interval.
func (s *Schedule) Advance(now time.Time) bool {
	if !s.last.IsZero() && now.Sub(s.last) < s.Period*9/10 {
		return false
	}
	s.last = now
	return true
}
