package aftermath

import (
	"maps"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Records returns what the next exporter needs. It is the same for as long as nothing happens.
func (h *History) Records() records.Aftermath {
	saved := records.Aftermath{
		Closed:      h.closed.resizes,
		ClosedSince: h.closed.since,
		Evictions:   slices.Clone(h.evictions),
	}
	for _, ref := range slices.SortedFunc(maps.Keys(h.pods), snapshot.PodRef.Compare) {
		if pod := h.pods[ref].record(ref); pod.Parts != nil || pod.Watches != nil {
			saved.Pods = append(saved.Pods, pod)
		}
	}
	return saved
}

func (p *podHistory) record(ref snapshot.PodRef) records.PodAftermath {
	saved := records.PodAftermath{Pod: ref, NodeUID: p.nodeUID, WasEvicted: p.wasEvicted}
	saved.IsWaiting = p.open != nil && p.open.isWaiting
	wasResized := p.last != nil || p.open != nil || len(p.watches) > 0
	for _, part := range p.partsUnder("") {
		if wasResized || part.matters() {
			record := part.Troubles
			record.Variables = slices.Clone(record.Variables)
			saved.Parts = append(saved.Parts, record)
		}
	}
	for _, w := range p.watches {
		record := w.Watch
		record.Shrinks = slices.Clone(record.Shrinks)
		record.Harms = slices.Clone(record.Harms)
		saved.Watches = append(saved.Watches, record)
	}
	return saved
}

// matters reports whether a part has something that its status will not tell the next exporter.
func (p *part) matters() bool {
	hasChanged := func(variable records.Variable) bool { return !variable.SetBy.End.IsZero() }
	return len(p.Kills) > 0 || len(p.Restarts) > 0 || p.IsBoosted || slices.ContainsFunc(p.Variables, hasChanged)
}

// Restore takes what an earlier exporter knew at a time. It comes before the first Update, and drops whatever makes no sense.
func (h *History) Restore(saved records.Aftermath, savedAt time.Time) {
	// No record is later than its file, but for the poll that was under way.
	latest := savedAt.Add(time.Minute)
	h.outageSince = savedAt
	h.closed.since = polldata.Earliest(h.closed.since, saved.ClosedSince)
	h.closed.resizes = saved.Closed
	h.closed.reallocate()
	h.closed.resizes = slices.DeleteFunc(h.closed.resizes, func(resize snapshot.ClosedResize) bool { return resize.End.After(latest) })
	slices.SortStableFunc(h.closed.resizes, newestFirst)
	for _, eviction := range newest(saved.Evictions, maxEvictions) {
		if !eviction.SeenAt.After(latest) {
			h.evictions = append(h.evictions, eviction)
		}
	}
	for i := range saved.Pods {
		h.pods[saved.Pods[i].Pod] = restorePod(&saved.Pods[i], savedAt, latest)
	}
	for _, resize := range slices.Backward(h.closed.resizes) {
		if resize.Outcome == snapshot.Completed {
			h.historyOf(resize.Pod).last = &resize
		}
	}
}

func restorePod(saved *records.PodAftermath, savedAt, latest time.Time) *podHistory {
	p := &podHistory{nodeUID: saved.NodeUID, parts: map[string]*part{}, wasEvicted: saved.WasEvicted}
	if saved.IsWaiting {
		p.open = &openResize{from: savedAt.Truncate(time.Second), isWaiting: true}
	}
	for _, record := range saved.Parts {
		record.Kills = restoreTimes(record.Kills, latest)
		record.Restarts = restoreTimes(record.Restarts, latest)
		record.Variables = slices.Clone(record.Variables)
		if record.LastEnd.After(latest) {
			record.LastEnd = time.Time{}
		}
		p.parts[record.Name] = &part{Troubles: record, hasStatus: true}
	}
	for _, record := range newest(saved.Watches, maxWatches) {
		for _, resource := range resources() {
			if record.Resource == resource.name && p.watchOf(record.Container, resource) == nil {
				p.watches = append(p.watches, restoreWatch(record, resource, latest))
			}
		}
	}
	// The counts of a watched pod are current, so whatever has been added to them came under the same limits.
	p.isCountingKills = p.part("").KillCount.CgroupID != "" && p.isWatching(memory())
	return p
}

func restoreTimes(saved []time.Time, latest time.Time) (times []time.Time) {
	for _, at := range newest(saved, maxTimes) {
		if !at.After(latest) {
			times = withTime(times, at)
		}
	}
	return times
}

func restoreWatch(saved records.Watch, resource resource, latest time.Time) *watch {
	w := &watch{Watch: saved, resource: resource}
	w.Applied = resource.of(saved.Applied)
	w.Shrinks = nil
	w.Harms = nil
	for _, shrink := range newest(saved.Shrinks, maxShrinks) {
		if !shrink.Resize.End.After(latest) {
			w.Shrinks = append(w.Shrinks, shrink)
		}
	}
	for _, harm := range newest(saved.Harms, maxWatches) {
		if w.canHave(&harm) && !harm.Last.After(latest) && w.harm(harm.Kind, harm.Container) == nil {
			w.Harms = append(w.Harms, harm)
		}
	}
	return w
}

// canHave reports whether one of the rules would judge a harm of this watch, and so end it some day.
func (w *watch) canHave(harm *records.Harm) bool {
	isOwn := harm.Container == w.Container
	switch harm.Kind {
	case snapshot.KindOOMAfterResize:
		return w.resource == memory() && (isOwn || w.Container == "")
	case snapshot.KindRestartingAfterResize:
		return isOwn || w.Container == ""
	case snapshot.KindThrottledAfterResize, snapshot.KindStarvedAfterResize:
		return isOwn
	default:
		return false
	}
}

// newest returns the last few of a list that is oldest first.
func newest[T any](items []T, count int) []T { return items[max(len(items)-count, 0):] }
