package polldata

import "time"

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
