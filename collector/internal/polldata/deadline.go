package polldata

import "time"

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
