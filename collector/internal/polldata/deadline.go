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
