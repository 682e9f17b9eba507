package lifecycle

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Suspicions confirms the disagreements that are seen in every round for long enough.
type Suspicions[Key comparable] struct {
	// Wait is how long a disagreement must last.
	Wait time.Duration

	now           time.Time
	fresh         bool
	before, round map[Key]snapshot.Suspicion
}

// NextRound forgets whatever the round before did not note. Unless the data is fresh, nothing new is confirmed.
func (s *Suspicions[Key]) NextRound(now time.Time, fresh bool) {
	if !s.fresh {
		for key, suspicion := range s.round {
			if !suspicion.Confirmed {
				delete(s.round, key)
			}
		}
	}
	s.now, s.fresh, s.before, s.round = now, fresh, s.round, map[Key]snapshot.Suspicion{}
}

// Note records a disagreement in this round.
func (s *Suspicions[Key]) Note(key Key) snapshot.Suspicion {
	suspicion, known := s.before[key]
	if !known {
		suspicion.Since = s.now
	}
	suspicion.Confirmed = suspicion.Confirmed || (s.fresh && s.now.Sub(suspicion.Since) >= s.Wait)
	s.round[key] = suspicion
	return suspicion
}

// EndRound returns when the next disagreement is due to be confirmed, or zero.
func (s *Suspicions[Key]) EndRound() time.Time {
	s.before = nil
	var next time.Time
	for _, suspicion := range s.round {
		if s.fresh && !suspicion.Confirmed {
			next = Earliest(next, suspicion.Since.Add(s.Wait))
		}
	}
	return next
}
