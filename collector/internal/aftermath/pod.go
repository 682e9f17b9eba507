package aftermath

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// podHistory is what is remembered of one pod, for as long as it exists.
type podHistory struct {
	nodeUID string
	// counts is shared with published snapshots.
	counts map[snapshot.Outcome]uint64
	// last is its newest completed resize.
	last *snapshot.ClosedResize
	// parts are by container, and the pod as a whole has no name.
	parts map[string]*part
	// beforeOpen is how things stood before the open resize could take effect. It is nil unless that lowers a limit.
	beforeOpen *baseline
	shrinks    []*shrink
}

// part is what is remembered of a container, or of the pod's own cgroup.
type part struct {
	counters
	kills
	start *limitsAtStart
}

func (p *podHistory) part(name string) *part {
	if p.parts[name] == nil {
		p.parts[name] = &part{}
	}
	return p.parts[name]
}

// baseline is how things stood while the old limits were still in force.
type baseline struct {
	at time.Time
	// periods lacks a part whose counters were not read, or whose cgroup is younger than the resize.
	periods map[string]periods
}

// shrink is one limit that a completed resize has lowered.
type shrink struct {
	resize *snapshot.ClosedResize
	change snapshot.SizeChange
	limit  snapshot.Field
	before baseline
	// wasBeingKilled has the containers that were killed in the hour before.
	wasBeingKilled map[string]bool
	// firstKill has those that were killed since.
	firstKill map[string]time.Time
	// harmUntil is when its harm ends unless more is seen, and zero while it has done none.
	harmUntil time.Time
}

func (p *podHistory) observe(in *polldata.Inputs, pod *snapshot.Pod) {
	p.nodeUID = pod.NodeUID
	for i := range pod.Containers {
		if container := &pod.Containers[i]; !container.LastOOMKill.IsZero() {
			p.part(container.Name).addKill(container.LastOOMKill)
		}
	}
	if cgroups := in.Cgroups.IfFresh(); cgroups != nil {
		p.addCounters(in.Now, pod, cgroups.Counters)
	}
}

// noteOpenResize moves the baseline along for as long as the kubelet holds the resize back.
func (p *podHistory) noteOpenResize(now time.Time, pod *snapshot.Pod) {
	switch open := pod.Resize; {
	case open == nil || !slices.ContainsFunc(open.Changes, lowersALimit):
		p.beforeOpen = nil
	case slices.ContainsFunc(open.States, func(state snapshot.ResizeState) bool { return state.Name.IsBlocked() }):
		p.beforeOpen = p.baselineAt(now)
	case p.beforeOpen == nil:
		p.beforeOpen = p.baselineAt(polldata.Earliest(pod.Status.ResizeAskedAt, open.Start))
	case len(p.beforeOpen.periods) == 0: // the counters came a poll late
		p.beforeOpen = p.baselineAt(p.beforeOpen.at)
	}
}

func lowersALimit(change snapshot.SizeChange) bool {
	return change.Volume == "" && (change.Lowers(snapshot.CPULimit) || change.Lowers(snapshot.MemoryLimit))
}

func (p *podHistory) baselineAt(at time.Time) *baseline {
	before := &baseline{at: at.Truncate(time.Second), periods: map[string]periods{}} // as the status rounds its times
	for name, part := range p.parts {
		if part.hasPeriods && part.countedSince.Before(before.at) {
			before.periods[name] = part.total
		}
	}
	return before
}

func (p *podHistory) close(closed *snapshot.ResizeClosed, resize *snapshot.ClosedResize) {
	counts := map[snapshot.Outcome]uint64{}
	maps.Copy(counts, p.counts)
	counts[closed.Outcome]++
	before := cmp.Or(p.beforeOpen, p.baselineAt(polldata.Earliest(closed.AskedAt, resize.Start)))
	if p.counts, p.beforeOpen = counts, nil; closed.Outcome != snapshot.Completed {
		return
	}
	p.last = resize
	for _, change := range resize.Changes {
		for _, limit := range snapshot.Limits() {
			if change.Volume == "" && change.Old[limit] != change.New[limit] {
				p.changeLimit(&shrink{resize: resize, change: change, limit: limit, before: *before})
			}
		}
	}
}

// maxShrinks bounds the limits of one pod that are watched. The newest are.
const maxShrinks = 64

// changeLimit watches a limit that has fallen, and forgets what happened under one that has risen.
func (p *podHistory) changeLimit(next *shrink) {
	at := slices.IndexFunc(p.shrinks, func(s *shrink) bool { return s.change.Container == next.change.Container && s.limit == next.limit })
	isLowered := next.change.Lowers(next.limit)
	if at >= 0 && isLowered && !p.shrinks[at].harmUntil.IsZero() {
		return // the earlier resize did the harm, and its old size is the one that worked
	} else if at >= 0 {
		p.shrinks = slices.Delete(p.shrinks, at, at+1)
	}
	if isLowered {
		next.wasBeingKilled, next.firstKill = map[string]bool{}, map[string]time.Time{}
		p.shrinks = append(p.shrinks[max(len(p.shrinks)+1-maxShrinks, 0):], next)
	}
	for name, part := range p.partsUnder(next.change) {
		switch {
		case isLowered:
			next.wasBeingKilled[name] = !part.firstKillBetween(next.before.at.Add(-watchedFor), next.before.at).IsZero()
		case next.limit == snapshot.MemoryLimit:
			part.recentKills = nil
		default:
			part.atLastRaise = part.total
		}
	}
}

// partsUnder yields the parts that a changed limit applies to. A pod's applies to all.
func (p *podHistory) partsUnder(change snapshot.SizeChange) iter.Seq2[string, *part] {
	names := []string{change.Container}
	if change.Container == "" {
		names = slices.Sorted(maps.Keys(p.parts))
	}
	return func(yield func(string, *part) bool) {
		for _, name := range names {
			if part := p.parts[name]; part != nil && !yield(name, part) {
				return
			}
		}
	}
}

// harms returns those that hold now. A limit is watched for an hour, and for as long after that as it does harm.
func (p *podHistory) harms(now time.Time, pod *snapshot.Pod) (harms []polldata.Harm) {
	for _, s := range p.shrinks {
		harm := polldata.Harm{Pod: pod, Resize: s.resize, Change: s.change, Limit: s.limit}
		if s.limit == snapshot.MemoryLimit {
			harms = append(harms, p.killsAfter(now, s, harm)...)
		} else {
			harms = append(harms, p.throttlingAfter(now, s, harm)...)
		}
	}
	p.shrinks = slices.DeleteFunc(p.shrinks, func(s *shrink) bool { return !now.Before(s.harmUntil) && now.Sub(s.resize.End) >= watchedFor })
	return harms
}

func (p *podHistory) deadline(now time.Time) (next time.Time) {
	add := func(at time.Time) {
		if at.After(now) {
			next = polldata.Earliest(next, at)
		}
	}
	if p.last != nil {
		add(p.last.End.Add(watchedFor))
	}
	for _, s := range p.shrinks {
		add(s.harmUntil)
		add(s.resize.End.Add(watchedFor))
	}
	return next
}

func (p *podHistory) needsCounters() bool { return p.beforeOpen != nil || len(p.shrinks) > 0 }

// describe gives a pod its counts, and its containers their previous sizes.
func (p *podHistory) describe(now time.Time, pod *snapshot.Pod) {
	if pod.ResizeCounts = p.counts; p.last == nil || now.Sub(p.last.End) >= watchedFor {
		return
	}
	containerIndex := polldata.IndexContainers(pod.Containers)
	for _, change := range p.last.Changes {
		at := containerIndex.Of(change.Container)
		for _, field := range snapshot.Fields() {
			if at >= 0 && change.Old[field] != change.New[field] {
				pod.Containers[at].Previous[field] = change.Old[field]
			}
		}
	}
}
