package findings

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// key tells one of a check's disagreements from another.
type key [3]string

// suspectFunc notes a disagreement. It returns false for one that must not be shown, as it rests on stale data.
type suspectFunc func(key) (snapshot.Suspicion, bool)

type timerKey struct {
	check int
	key
}

// confirmer owns every timer. It confirms the disagreements that are seen in every round for long enough.
type confirmer struct {
	now           time.Time
	before, round map[timerKey]snapshot.Suspicion
	// deadline is when the next disagreement of this round is due to be confirmed, or zero.
	deadline time.Time
}

// nextRound forgets whatever the round before did not note.
func (c *confirmer) nextRound(now time.Time) {
	*c = confirmer{now: now, before: c.round, round: map[timerKey]snapshot.Suspicion{}}
}

// timers returns one check's view of this round. Data that is not current only keeps what was confirmed already.
func (c *confirmer) timers(check int, wait time.Duration, isCurrent bool) suspectFunc {
	return func(key key) (snapshot.Suspicion, bool) {
		suspicion, known := c.before[timerKey{check, key}]
		if !isCurrent && !suspicion.Confirmed {
			return snapshot.Suspicion{}, false
		}
		if !known {
			suspicion.Since = c.now
		}
		if suspicion.Confirmed = suspicion.Confirmed || c.now.Sub(suspicion.Since) >= wait; !suspicion.Confirmed {
			c.deadline = polldata.Earliest(c.deadline, suspicion.Since.Add(wait))
		}
		c.round[timerKey{check, key}] = suspicion
		return suspicion, true
	}
}
