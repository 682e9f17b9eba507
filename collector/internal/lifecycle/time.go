package lifecycle

import "time"

// Earliest returns the earlier of two deadlines, of which a zero one is none.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// after returns the deadline of a timer, which is none for one that has not started.
func after(started time.Time, wait time.Duration) time.Time {
	if started.IsZero() {
		return started
	}
	return started.Add(wait)
}
