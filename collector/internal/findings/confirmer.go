package findings

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxTimedParts bounds the timers of one finding when a plugin with many IDs goes away. The rest go by the last one.
const maxTimedParts = 4096

type record = records.Finding

// dated is a finding with its timers, as it is saved once it is confirmed. Its parts are all confirmed or all not.
// A round's are all that the next round remembers.
type dated struct {
	record
	// isRestored is set for an earlier exporter's finding, until a check returns it.
	isRestored bool
}

// round is what one run of the checks comes to.
type round struct {
	// findings has the confirmed ones first, and then goes by the table of kinds.
	findings []dated
	// deadline is when time alone next changes them, or zero. It is always after the round.
	deadline time.Time
	// nodeReadDue is when the Node must be read again for one to be confirmed, or zero.
	nodeReadDue time.Time
}

type timerKey struct{ findingID, part string }

type timers map[timerKey]snapshot.Suspicion

func timersOf(findings []dated) timers {
	all := timers{}
	for i := range findings {
		for _, part := range findings[i].timedParts() {
			all[timerKey{findings[i].ID, part.Name}] = findings[i].suspicionOf(part)
		}
	}
	return all
}

func confirmedByID(findings []dated) map[string]*dated {
	byID := map[string]*dated{}
	for i := range findings {
		if findings[i].Confirmed {
			byID[findings[i].ID] = &findings[i]
		}
	}
	return byID
}

func (d *dated) timedParts() []records.FindingPart { return d.Parts[:min(len(d.Parts), maxTimedParts)] }

func (d *dated) suspicionOf(part records.FindingPart) snapshot.Suspicion {
	return snapshot.Suspicion{Since: part.Since, Confirmed: d.Confirmed}
}

// confirmer makes one round.
type confirmer struct {
	node   *node
	rules  []snapshot.Rule
	before timers
	// confirmed has what the last round had confirmed, by ID.
	confirmed map[string]*dated
	// started is when this exporter began to look.
	started time.Time
	round
}

// confirm confirms what every round has seen for long enough, and keeps what is confirmed until fresh data shows it gone.
func confirm(n *node, suspects []suspect, last []dated, started time.Time) round {
	c := confirmer{node: n, rules: snapshot.Rules(), before: timersOf(last), confirmed: confirmedByID(last), started: started}
	for i := range suspects {
		c.add(&suspects[i])
	}
	seen := timersOf(c.findings)
	for _, old := range last {
		if old.Confirmed && !seen.confirmAnyOf(&old) && !n.anyHasGone(old.AllPods()) {
			c.keepIfOutOfSight(old)
		}
	}
	slices.SortStableFunc(c.findings, c.compare)
	return c.round
}

// keepIfOutOfSight carries a confirmed finding that cannot be checked into this round, with its timers.
func (c *confirmer) keepIfOutOfSight(old dated) {
	rule := c.ruleOf(old.Kind)
	canTellAt := c.started.Add(c.node.timeToTell(&old, rule))
	if old.isRestored && c.node.Now.Before(canTellAt) {
		c.wakeAt(canTellAt)
	} else if !c.node.isOutOfSight(&old, rule) {
		return
	}
	old.Stale = true
	c.findings = append(c.findings, old)
}

func (t timers) confirmAnyOf(finding *dated) bool {
	return slices.ContainsFunc(finding.timedParts(), func(part records.FindingPart) bool {
		return t[timerKey{finding.ID, part.Name}].Confirmed
	})
}

func (c *confirmer) rowOf(kind snapshot.FindingKind) int {
	return slices.IndexFunc(c.rules, func(rule snapshot.Rule) bool { return rule.Kind == kind })
}

func (c *confirmer) ruleOf(kind snapshot.FindingKind) *snapshot.Rule { return &c.rules[c.rowOf(kind)] }

func (c *confirmer) compare(a, b dated) int {
	switch {
	case a.Confirmed == b.Confirmed:
		return cmp.Compare(c.rowOf(a.Kind), c.rowOf(b.Kind))
	case a.Confirmed:
		return -1
	default:
		return 1
	}
}

// add makes one finding of a suspect's confirmed parts, and one of the rest.
func (c *confirmer) add(s *suspect) {
	rule := c.ruleOf(s.Kind)
	s.ID = rule.Identify(&s.Finding)
	s.Stale = c.node.anyIsDown(rule.Needs, s.Subject)
	s.Severity = rule.Severity
	if s.isRaised {
		s.Severity = rule.Raised
	}
	s.wait = cmp.Or(s.wait, rule.Wait)
	if old := c.confirmed[s.ID]; old != nil {
		s.recall(old)
	}
	if s.parts == nil {
		s.parts = []string{""}
	}

	var confirmed, waiting []records.FindingPart
	var timer snapshot.Suspicion
	for i, name := range s.parts {
		if i < maxTimedParts {
			timer = c.runTimer(s, name)
		}
		if timer.Confirmed {
			confirmed = append(confirmed, records.FindingPart{Name: name, Since: timer.Since})
		} else {
			waiting = append(waiting, records.FindingPart{Name: name, Since: timer.Since})
		}
	}
	if confirmed != nil {
		found := s.withParts(confirmed, true)
		found.SeenWith = c.node.sourcesSeenWith(&found, rule)
		c.findings = append(c.findings, found)
	}
	if waiting != nil && s.wait > 0 && !s.Stale {
		c.findings = append(c.findings, s.withParts(waiting, false))
	}
}

// recall fills in what was known of a finding and no longer is, as after a restart or without pod status.
func (s *suspect) recall(old *dated) {
	s.Workload = cmp.Or(s.Workload, old.Workload)
	if s.wait == 0 {
		s.Since = cmp.Or(s.Since, old.Since)
	}
}

// runTimer starts or continues the timer of one part. Stale data only continues one that has run out.
func (c *confirmer) runTimer(s *suspect, part string) snapshot.Suspicion {
	timer := c.before[timerKey{s.ID, part}]
	if timer.Confirmed || s.Stale {
		return timer
	}
	now := c.node.Now
	timer.Since = cmp.Or(timer.Since, now)
	due := cmp.Or(s.dueAt, timer.Since.Add(s.wait))
	seenAt := now
	if s.restsOnNode {
		seenAt = c.node.Node.Value.ReadAt
	}
	timer.Confirmed = !seenAt.Before(due)
	if timer.Confirmed {
		return timer
	}
	c.wakeAt(due)
	if s.restsOnNode {
		c.nodeReadDue = polldata.Earliest(c.nodeReadDue, due)
	}
	return timer
}

// wakeAt passes over a time that has come. What is still waiting then waits for data, which no faster poll brings.
func (c *confirmer) wakeAt(at time.Time) {
	if at.After(c.node.Now) {
		c.deadline = polldata.Earliest(c.deadline, at)
	}
}

func (s *suspect) withParts(parts []records.FindingPart, isConfirmed bool) dated {
	found := dated{record: record{
		Finding: s.Finding, Parts: parts, RestsOnNode: s.restsOnNode, Expected: s.expected, Unnamed: s.unnamed, ForgetMark: s.forgetMark,
	}}
	found.Confirmed = isConfirmed
	names := make([]string, len(parts))
	for i, part := range parts {
		names[i] = part.Name
		found.FirstSeen = polldata.Earliest(found.FirstSeen, part.Since)
	}
	// Only its check knows when a finding began that needed no watching.
	if s.wait > 0 {
		found.Since = cmp.Or(found.Since, found.FirstSeen)
	}
	if s.describe != nil {
		s.describe(&found.Finding, names)
	}
	return found
}
