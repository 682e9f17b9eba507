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
	knownHits := whole.KillCount.LimitHits
	podKills := whole.takeKillCount(view.pod.NodeUID, ofPod)
	if podKills > 0 {
		p.killAtLimitSeenAt = time.Time{}
		if ofPod.LimitHits > knownHits {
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
		kills := part.takeKillCount(container.RuntimeID, read)
		podKills -= kills
		switch {
		case kills == 0 || !isAtLimit:
		case isDated || container.StartedAt.After(cmp.Or(view.askedAt(), view.now)):
			part.Kills = withTime(part.Kills, view.latestTime())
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
	return podKills, replaced
}

// takeKillCount returns how many kills are new in a reading.
func (p *part) takeKillCount(cgroupID string, read polldata.Counters) int64 {
	if p.KillCount.CgroupID != cgroupID || read.OOMKills < p.KillCount.Kills { // the latter after a reboot
		p.KillCount = records.KillCount{CgroupID: cgroupID}
	}
	added := read.OOMKills - p.KillCount.Kills
	if added > 0 { // a limit is reached a moment before its kill, and a reading can fall between the two
		p.KillCount.Kills = read.OOMKills
		p.KillCount.LimitHits = read.LimitHits
	}
	return added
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
			part.Kills = withTime(part.Kills, polldata.Earliest(end.FinishedAt, view.latestTime()))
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
		blamed := w.timesBelowBaseline(part.Name, part.Kills, func(before records.Before) bool { return !before.WasKilled })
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
		return len(w.timesBelowBaseline(part.Name, part.Kills, func(before records.Before) bool { return before.WasKilled })) > 0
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
			if slices.ContainsFunc(part.Kills, isRecent) {
				names = append(names, part.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
