package findings

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxTimedParts bounds the timers of one finding when a plugin with many IDs goes away. The rest go by the last one.
const maxTimedParts = 4096

// dated is a finding with its dates, and with what the snapshot's evidence is derived from.
type dated struct {
	snapshot.Finding
	parts      []datedPart
	cannotTell func(*node) bool
	evidence
}

type datedPart struct {
	name string
	snapshot.Suspicion
}

type timerKey struct{ findingID, part string }

// confirmer owns every timer. It confirms what is seen in every round for long enough, and keeps what it has confirmed
// until fresh data shows that it is gone.
type confirmer struct {
	now           time.Time
	before, round map[timerKey]snapshot.Suspicion
	// last is the last round's findings.
	last []dated
	// deadline is when the next suspect of this round is due to be confirmed, or zero.
	deadline time.Time
	// readDue is the same for those that then need a new read.
	readDue time.Time
}

// confirm returns a round's findings: the confirmed ones first, and then in the order of the rules.
func (c *confirmer) confirm(n *node, suspects []suspect) []dated {
	last := c.last
	*c = confirmer{now: n.Now, before: c.round, round: map[timerKey]snapshot.Suspicion{}}
	rules := snapshot.Rules()
	rowOf := func(kind snapshot.FindingKind) int {
		return slices.IndexFunc(rules, func(rule snapshot.Rule) bool { return rule.Kind == kind })
	}
	isConfirmed := map[string]bool{}
	for i := range suspects {
		rule := &rules[rowOf(suspects[i].Kind)]
		for _, found := range c.date(&suspects[i], rule, n.anyIsDown(rule.Needs, suspects[i].Subject)) {
			c.last, isConfirmed[found.ID] = append(c.last, found), isConfirmed[found.ID] || found.Confirmed
		}
	}
	for _, old := range last {
		rule := &rules[rowOf(old.Kind)]
		if !old.Confirmed || n.anyHasGone(old.AllPods()) {
			continue
		}
		isHidden := !isConfirmed[old.ID] && n.anyIsDown(slices.Concat(rule.Needs, rule.NeedsToClear), old.Subject)
		if isHidden || (old.cannotTell != nil && old.cannotTell(n)) {
			c.keep(old)
		}
	}
	slices.SortStableFunc(c.last, func(a, b dated) int {
		if a.Confirmed != b.Confirmed {
			return map[bool]int{true: -1, false: 1}[a.Confirmed]
		}
		return cmp.Compare(rowOf(a.Kind), rowOf(b.Kind))
	})
	return c.last
}

// date makes one finding of a suspect's confirmed parts, and one of the rest. Stale data shows only the first.
func (c *confirmer) date(s *suspect, rule *snapshot.Rule, isStale bool) (found []dated) {
	s.ID, s.Severity, s.Stale = rule.Identify(&s.Finding), rule.Severity, isStale
	if c.now.Before(s.notBefore) && !c.before[timerKey{findingID: s.ID}].Confirmed {
		c.deadline = polldata.Earliest(c.deadline, s.notBefore)
		return nil
	}
	if s.isRaised {
		s.Severity = rule.Raised
	}
	names, wait := s.parts, cmp.Or(s.wait, rule.Wait)
	if names == nil {
		names = []string{""}
	}
	var confirmed, unconfirmed []datedPart
	var suspicion snapshot.Suspicion
	for i, name := range names {
		if i < maxTimedParts {
			suspicion = c.runTimer(timerKey{s.ID, name}, s, wait, isStale)
		}
		if suspicion.Confirmed {
			confirmed = append(confirmed, datedPart{name, suspicion})
		} else if !isStale {
			unconfirmed = append(unconfirmed, datedPart{name, suspicion})
		}
	}
	for _, parts := range [...][]datedPart{confirmed, unconfirmed} {
		if parts != nil {
			found = append(found, s.withParts(parts, wait > 0))
		}
	}
	return found
}

// withParts dates a finding by its timers if it waited for them. Otherwise only its check knows when it began.
func (s *suspect) withParts(parts []datedPart, hasWaited bool) dated {
	found := dated{Finding: s.Finding, parts: parts, cannotTell: s.cannotTell, evidence: s.evidence}
	names := make([]string, len(parts))
	for i, part := range parts {
		names[i], found.Confirmed, found.FirstSeen = part.name, part.Confirmed, polldata.Earliest(found.FirstSeen, part.Since)
	}
	if hasWaited {
		found.Since = cmp.Or(found.Since, found.FirstSeen)
	}
	if s.describe != nil {
		s.describe(&found.Finding, names)
	}
	return found
}

// runTimer starts or continues a timer. Stale data only continues one that has run out.
func (c *confirmer) runTimer(key timerKey, s *suspect, wait time.Duration, isStale bool) snapshot.Suspicion {
	suspicion := c.before[key]
	if isStale && !suspicion.Confirmed {
		return snapshot.Suspicion{}
	}
	suspicion.Since = cmp.Or(suspicion.Since, s.knownSince, c.now)
	due := suspicion.Since.Add(wait)
	if suspicion.Confirmed = suspicion.Confirmed || !cmp.Or(s.readAt, c.now).Before(due); !suspicion.Confirmed {
		c.deadline = polldata.Earliest(c.deadline, due)
		if !s.readAt.IsZero() {
			c.readDue = polldata.Earliest(c.readDue, due)
		}
	}
	c.round[key] = suspicion
	return suspicion
}

// keep carries a confirmed finding that cannot be checked into this round, with its timers.
func (c *confirmer) keep(old dated) {
	old.Stale = true
	c.last = append(c.last, old)
	for _, part := range old.parts[:min(len(old.parts), maxTimedParts)] {
		c.round[timerKey{old.ID, part.name}] = part.Suspicion
	}
}

func (n *node) anyIsDown(sources []snapshot.SourceName, subject string) bool {
	return slices.ContainsFunc(sources, func(source snapshot.SourceName) bool { return n.IsDown(source, subject) })
}

// anyHasGone reports whether fresh status lacks one of some pods.
func (n *node) anyHasGone(pods []snapshot.PodRef) bool {
	return n.HasFreshStatus() && slices.ContainsFunc(pods, func(ref snapshot.PodRef) bool { return n.State.Pod(ref) == nil })
}
