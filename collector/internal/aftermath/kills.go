package aftermath

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// exitFollowsKillWithin is how long after a kill was counted the end of a container is still put down to it.
	exitFollowsKillWithin = time.Minute
	// longestBackOff is how long the kubelet can leave a container down after a kill.
	longestBackOff = 5 * time.Minute
)

// countKills takes one reading of the memory events of the pod's cgroups. It returns how many kills the pod's own has
// counted beyond its containers', and the containers whose cgroup may have gone with such a count.
func (p *podHistory) countKills(view *podView) (unexplained int64, replaced []*part) {
	whole, ofPod := p.part(""), view.counters[view.pod.NodeUID]
	isDated := p.isCountingKills && !p.missedAResize
	isRead := view.countedResources().Memory
	p.isCountingKills = isRead || (isDated && p.isWatching(memory()))
	if !isRead {
		return 0, nil
	}
	inPod := whole.takeKillCount(view.pod.NodeUID, ofPod)
	unexplained = inPod.Kills
	if inPod.Kills > 0 {
		p.killWasBelowPodLimit = ofPod.HasOwnLimitHits && inPod.OwnLimitHits == 0
		p.killWasAtPodLimit = inPod.OwnLimitHits > 0 && inPod.OwnLimitHits == inPod.LimitHits
		p.killAtLimitSeenAt = time.Time{}
		if inPod.LimitHits > 0 {
			p.killAtLimitSeenAt = view.now
		}
	}
	isAtLimit := p.wasAtLimit(view, view.now)
	for i := range view.pod.Containers {
		container := &view.pod.Containers[i]
		part, read := p.part(container.Name), view.counters[container.RuntimeID]
		wasReplaced := part.KillCount.CgroupID != "" && part.KillCount.CgroupID != container.RuntimeID
		if wasReplaced || len(view.pod.Containers) == 1 {
			replaced = append(replaced, part)
		}
		if !read.HasOOMKills {
			continue
		}
		added := part.takeKillCount(container.RuntimeID, read)
		unexplained -= added.Kills
		switch {
		case added.Kills == 0 || !isAtLimit:
		case isDated || container.StartedAt.After(cmp.Or(view.askedAt(), view.now)):
			p.addKill(view, part, view.latestTime(), added.LimitHits > 0)
		default:
			part.HasUndatedKill = true
		}
	}
	if hasOnlyKillsByTheNode(ofPod) { // those that the status told of before anyone read this
		p.forgetTrouble("", memory(), view.now)
	}
	if !isDated || !isAtLimit {
		return 0, nil
	}
	return unexplained, replaced
}

// takeKillCount returns what is new in a reading.
func (p *part) takeKillCount(cgroupID string, read polldata.Counters) (added records.KillCount) {
	known := &p.KillCount
	if known.CgroupID != cgroupID || read.OOMKills < known.Kills { // the latter after a reboot
		*known = records.KillCount{CgroupID: cgroupID}
	}
	if read.OOMKills == known.Kills { // a limit is reached a moment before its kill, and a reading can fall between the two
		return added
	}
	added.Kills = read.OOMKills - known.Kills
	added.LimitHits = read.LimitHits - known.LimitHits
	added.OwnLimitHits = read.OwnLimitHits - known.OwnLimitHits
	*known = records.KillCount{CgroupID: cgroupID, Kills: read.OOMKills, LimitHits: read.LimitHits, OwnLimitHits: read.OwnLimitHits}
	return added
}

// addKill notes a kill at a limit, and whether that was the container's own or its pod's, where that is known.
func (p *podHistory) addKill(view *podView, part *part, at time.Time, reachedOwnLimit bool) {
	part.Kills = withTime(part.Kills, at)
	hasBothLimits := view.pod.Sizes.Desired[snapshot.MemoryLimit].IsSet() && view.hasOwnLimit(part.Name, snapshot.MemoryLimit)
	if hasBothLimits && (reachedOwnLimit || p.killWasBelowPodLimit || view.containersFitPodMemory()) {
		part.KillsAtOwnLimit = withTime(part.KillsAtOwnLimit, at)
	} else if p.killWasAtPodLimit && view.counters[view.pod.NodeUID].HasOwnLimitHits {
		part.KillsAtPodLimit = withTime(part.KillsAtPodLimit, at)
	}
}

// killsUnder returns those of a part's kills that the memory limit of a container or, with no name, the pod's may have
// caused. Where both limits fell, they go back together, since the container's cannot without the pod's.
func (p *podHistory) killsUnder(container string, part *part) []time.Time {
	other, atOtherLimit := "", part.KillsAtPodLimit
	if container == "" {
		other, atOtherLimit = part.Name, part.KillsAtOwnLimit
	}
	if atOtherLimit == nil || p.hasLoweredLimit(other, memory()) {
		return part.Kills
	}
	return slices.DeleteFunc(slices.Clone(part.Kills), func(at time.Time) bool { return slices.ContainsFunc(atOtherLimit, at.Equal) })
}

func hasOnlyKillsByTheNode(ofPod polldata.Counters) bool {
	return ofPod.HasLimitHits && ofPod.LimitHits == 0 && ofPod.OOMKills > 0
}

// wasAtLimit is false where the pod's cgroup shows no kill at a limit around a time. A kill was then the work
// of a node that ran out of memory, or the status repeats an old one. Where that cannot be told, it is true.
func (p *podHistory) wasAtLimit(view *podView, at time.Time) bool {
	ofPod := view.counters[view.pod.NodeUID]
	if !ofPod.HasLimitHits || ofPod.OOMKills == 0 {
		return true
	}
	return at.Sub(p.killAtLimitSeenAt) < exitFollowsKillWithin
}

// noteKillsInStatus reports whether a container's status has a new kill at a limit.
func (p *podHistory) noteKillsInStatus(view *podView, part *part, container *polldata.Container) (hasNew bool) {
	for _, end := range container.Ends {
		if !end.FinishedAt.After(part.LastEnd) {
			continue
		}
		part.LastEnd = end.FinishedAt
		// A kill of another process than the main one can be as old as the run.
		isDated := end.WasOOMKilled || (end.HadOOMKill && end.StartedAt.After(view.askedAt()))
		// The kubelet stops a container with the same signal as the kernel does.
		wasStopped := part.isPolicyRestart(end) || view.status().Deleting || view.source.Eviction != nil
		if isDated && !wasStopped && p.wasAtLimit(view, end.FinishedAt) {
			p.addKill(view, part, polldata.Earliest(end.FinishedAt, view.latestTime()), false)
			hasNew = true
		}
	}
	return hasNew
}

// judgeKills blames a lower memory limit for the kills of a container that had none in its last hour at the baseline.
func (p *podHistory) judgeKills(now time.Time, w *watch) {
	if w.resource != memory() {
		return
	}
	for _, part := range p.partsUnder(w.Container) {
		blamed := w.timesBelowBaseline(part.Name, p.killsUnder(w.Container, part), func(before records.Before) bool { return !before.WasKilled })
		if len(blamed) == 0 {
			w.endHarm(now, snapshot.KindOOMAfterResize, part.Name)
		} else if !w.holdTimes(now, snapshot.KindOOMAfterResize, part.Name, blamed) {
			part.Kills = nil
		}
	}
}

// hasExcusedKill reports whether a container was killed below its baseline, and also at it.
func (p *podHistory) hasExcusedKill(w *watch) bool {
	return slices.ContainsFunc(p.partsUnder(w.Container), func(part *part) bool {
		kills := p.killsUnder(w.Container, part)
		return len(w.timesBelowBaseline(part.Name, kills, func(before records.Before) bool { return before.WasKilled })) > 0
	})
}

// timesBelowBaseline returns the times at which the limit was below a baseline at which a container did as wanted.
func (w *watch) timesBelowBaseline(container string, times []time.Time, isWanted func(records.Before) bool) (below []time.Time) {
	for _, at := range times {
		if baseline := w.baselineAt(w.resource.limit, at); baseline != nil && isWanted(beforeOf(baseline, container)) {
			below = append(below, at)
		}
	}
	return below
}

// killedWhileRaiseWaits names the containers that were killed at a memory limit which the blocked resize would raise.
// A kill just before the request counts, as the container may not have run since.
func (p *podHistory) killedWhileRaiseWaits(view *podView) (names []string) {
	isRecent := func(at time.Time) bool {
		return view.pod.Resize.Start.Sub(at) < longestBackOff && view.now.Sub(at) < watchedFor
	}
	for _, change := range view.pod.Resize.Changes {
		if change.Volume != "" || !change.Raises(snapshot.MemoryLimit) {
			continue
		}
		for _, part := range p.partsUnder(change.Container) {
			if slices.ContainsFunc(p.killsUnder(change.Container, part), isRecent) {
				names = append(names, part.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
