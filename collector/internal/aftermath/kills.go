package aftermath

import (
	"cmp"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxRecentKills is enough to keep one from before a resize until that has closed.
const maxRecentKills = 8

// kills has the times at which a container, or a process in it, was OOM-killed. Two signs of one kill give two times.
type kills struct {
	recentKills []time.Time
	// newestKill outlasts recentKills, so that the status's last state is never taken twice.
	newestKill time.Time
}

func (k *kills) addKill(at time.Time) {
	if at.After(k.newestKill) {
		k.newestKill, k.recentKills = at, append(k.recentKills[max(len(k.recentKills)+1-maxRecentKills, 0):], at)
	}
}

// firstKillBetween is zero if there is none. The end is left out.
func (k *kills) firstKillBetween(start, end time.Time) time.Time {
	for _, at := range k.recentKills {
		if !at.Before(start) && at.Before(end) {
			return at
		}
	}
	return time.Time{}
}

// killsAfter returns a harm for each container that was first killed in the hour after its limit fell. That lasts until
// an hour has passed with no kill.
func (p *podHistory) killsAfter(now time.Time, s *shrink, harm polldata.Harm) (harms []polldata.Harm) {
	s.harmUntil = time.Time{}
	for name, part := range p.partsUnder(s.change) {
		s.firstKill[name] = cmp.Or(s.firstKill[name], part.firstKillBetween(s.before.at, s.resize.End.Add(watchedFor)))
		until := part.newestKill.Add(watchedFor)
		if s.wasBeingKilled[name] || s.firstKill[name].IsZero() || !now.Before(until) {
			continue
		}
		if until.After(s.harmUntil) {
			s.harmUntil = until
		}
		harm.Kind, harm.Container, harm.KilledAt = snapshot.KindOOMAfterResize, name, s.firstKill[name]
		harms = append(harms, harm)
	}
	return harms
}
