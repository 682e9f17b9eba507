package aftermath

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// podHistory is what is remembered of one pod, for as long as it exists.
type podHistory struct {
	nodeUID string
	// counts is shared with published snapshots.
	counts map[snapshot.Outcome]uint64
	// last is its newest completed resize, or nil.
	last *snapshot.ClosedResize
	// parts are by container, and the pod as a whole has no name.
	parts map[string]*part
	// open is nil unless a resize is open.
	open    *openResize
	watches []*watch
	// isResuming is set from an outage until the pod has been observed again.
	isResuming bool
	// missedAResize is set in the poll that finds a resize which began during an outage. Whatever else happened in that
	// time, and has no date, may have come before or after it.
	missedAResize bool
	// isCountingKills is set while a kill that the counters add is known to have come under the present limits.
	isCountingKills bool
	// killAtLimitSeenAt is when the pod's cgroup last showed a new kill, or zero if that one was not at a limit.
	killAtLimitSeenAt time.Time
	// killWasBelowPodLimit is set where the pod's cgroup shows that its last kill came without its own limit being reached.
	killWasBelowPodLimit bool
	// killWasAtPodLimit is set where it shows that its own limit was reached, and no container's.
	killWasAtPodLimit bool
	// wasEvicted keeps an eviction, which stays in the status, from counting twice.
	wasEvicted bool
}

// part is what is remembered of a container, or of the pod's own cgroup.
type part struct {
	records.Troubles
	// hasStatus is set once RestartCount is from its status.
	hasStatus bool
	periods   periodMeter
}

func (p *podHistory) part(name string) *part {
	if p.parts[name] == nil {
		p.parts[name] = &part{Troubles: records.Troubles{Name: name}}
	}
	return p.parts[name]
}

// partsUnder returns the parts to which the size of a container applies. With no name it is the pod's, and applies to all.
func (p *podHistory) partsUnder(container string) []*part {
	if container != "" {
		return []*part{p.part(container)}
	}
	return slices.SortedFunc(maps.Values(p.parts), func(a, b *part) int { return cmp.Compare(a.Name, b.Name) })
}

// observe notes what has happened to the pod since the last poll.
func (p *podHistory) observe(view *podView) {
	p.nodeUID = view.pod.NodeUID
	p.missedAResize = p.isResuming && view.pod.Resize != nil
	p.isResuming = false

	p.notePolicyRestarts(view)
	unexplainedKills, replaced := p.countKills(view)
	hasNewKill := false
	for i := range view.source.Containers {
		container := &view.source.Containers[i]
		part := p.part(container.Name)
		part.IsBoosted = part.IsBoosted || container.IsBoosted
		hasNewKill = p.noteKillsInStatus(view, part, container) || hasNewKill
		part.noteRestarts(view, container, p.missedAResize)
	}
	// The pod's cgroup keeps the count of a container's that has gone. Of several that have, any could have had the kill.
	if unexplainedKills > 0 && !hasNewKill && len(replaced) == 1 {
		p.addKill(view, replaced[0], view.latestTime(), false)
	}
	p.countPeriods(view)
	if p.open != nil && p.open.lacksMeasures() { // it may close in this very poll
		p.measure(view)
	}
}

// resume ends an outage.
func (p *podHistory) resume(outageSince, now time.Time) {
	p.isResuming = true
	for _, w := range p.watches {
		w.skip(now.Sub(outageSince), now)
	}
}

// close counts a resize, and watches what it has lowered.
func (p *podHistory) close(closed *snapshot.ResizeClosed) {
	counts := map[snapshot.Outcome]uint64{}
	maps.Copy(counts, p.counts)
	counts[closed.Outcome]++
	p.counts = counts

	open := p.open
	p.open = nil
	if closed.Outcome != snapshot.Completed {
		return
	}
	if open == nil {
		open = &openResize{from: polldata.Earliest(closed.AskedAt, closed.Start).Truncate(time.Second)}
	}
	p.last = new(closed.ClosedResize)
	// How it did before is taken for all resources first, as a raise of one forgets that.
	for _, change := range closed.Changes {
		for _, resource := range resources() {
			if change.Volume == "" && lowers(change, resource) {
				p.addShrink(open, change, resource)
			}
		}
	}
	for _, change := range closed.Changes {
		for _, resource := range resources() {
			// Under a watched limit that waits until the kernel has the raise.
			if change.Volume == "" && change.Raises(resource.limit) && !p.hasLoweredLimit(change.Container, resource) {
				p.forgetTrouble(change.Container, resource, closed.End)
			}
		}
	}
}

// forgetTrouble forgets what happened under a limit that rose at a time.
func (p *podHistory) forgetTrouble(container string, resource resource, raisedAt time.Time) {
	for _, part := range p.partsUnder(container) {
		if resource == cpu() {
			part.periods.atLimit = periods{}
		} else {
			part.Kills = timesAfter(part.Kills, raisedAt)
			part.HasUndatedKill = false
		}
	}
}

// judge brings the watches and their harms up to date.
func (p *podHistory) judge(view *podView) {
	for _, w := range p.watches {
		p.takeRaises(view, w)
	}
	for _, w := range p.watches {
		p.judgeKills(view.now, w)
		p.judgeRestarts(view, w)
		p.judgeThrottling(view, w)
		p.judgeWaiting(view, w)
		w.expire(view.now)
	}
	p.watches = slices.DeleteFunc(p.watches, func(w *watch) bool { return len(w.Shrinks) == 0 })
	p.forgetEndedBoosts(view)
}

// forgetEndedBoosts waits for the resize that ends a boost, since the annotation goes before that has closed.
func (p *podHistory) forgetEndedBoosts(view *podView) {
	if view.pod.Resize != nil {
		return
	}
	for i := range view.source.Containers {
		container := &view.source.Containers[i]
		p.part(container.Name).IsBoosted = container.IsBoosted
	}
}

// deadline returns when time alone next changes something of the pod, or zero.
func (p *podHistory) deadline(now time.Time) (next time.Time) {
	add := func(started time.Time, wait time.Duration) {
		if at := polldata.After(started, wait); at.After(now) {
			next = polldata.Earliest(next, at)
		}
	}
	if p.last != nil {
		add(p.last.End, watchedFor)
	}
	if p.open != nil {
		for _, part := range p.parts {
			for _, at := range part.Kills {
				add(at, watchedFor)
			}
		}
	}
	for _, w := range p.watches {
		add(w.HarmedAt, watchedFor)
		for i := range w.Shrinks {
			add(w.Shrinks[i].Resize.End, watchedFor)
		}
		for i := range w.Harms {
			add(w.Harms[i].SeenAt, watchedFor)
		}
		if w.harm(snapshot.KindThrottledAfterResize, w.Container) != nil {
			for _, part := range p.partsUnder(w.Container) {
				add(part.periods.throttledAt, throttlingEndsAfter)
			}
		}
	}
	return next
}

// watched returns the resources whose counters matter now.
func (p *podHistory) watched() (watched polldata.Resources) {
	if p.open != nil {
		watched = p.open.watched
	}
	watched.CPU = watched.CPU || p.isWatching(cpu())
	watched.Memory = watched.Memory || p.isWatching(memory())
	return watched
}

func (p *podHistory) isWatching(resource resource) bool {
	return slices.ContainsFunc(p.watches, func(w *watch) bool { return w.resource == resource })
}

// describe gives the state's pod what is known of its past.
func (p *podHistory) describe(view *podView) {
	view.pod.ResizeCounts = p.counts
	if view.pod.Resize.IsBlocked() {
		view.pod.Resize.Killed = p.killedWhileRaiseWaits(view)
	}
	for _, w := range p.watches {
		w.describeHarmed(view)
	}
	if p.last == nil || view.now.Sub(p.last.End) >= watchedFor {
		return
	}
	for _, change := range p.last.Changes {
		container := view.container(change.Container)
		for _, field := range snapshot.Fields() {
			if container != nil && change.Old[field] != change.New[field] {
				container.Previous[field] = change.Old[field]
			}
		}
	}
}

// maxTimes is enough to keep a kill or a restart from before a resize until that has closed.
const maxTimes = 8

// withTime returns the newest few of some times and one more, oldest first. Records may share the old slice.
func withTime(times []time.Time, at time.Time) []time.Time {
	times = append(slices.Clip(times), at)
	slices.SortFunc(times, time.Time.Compare)
	return newest(times, maxTimes)
}

// timesAfter returns a new slice, or nil.
func timesAfter(times []time.Time, start time.Time) (later []time.Time) {
	for _, at := range times {
		if at.After(start) {
			later = append(later, at)
		}
	}
	return later
}

// hasTimeInHourBefore leaves out the end of that hour.
func hasTimeInHourBefore(times []time.Time, end time.Time) bool {
	return slices.ContainsFunc(times, func(at time.Time) bool { return at.Before(end) && end.Sub(at) <= watchedFor })
}
