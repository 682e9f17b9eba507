package aftermath

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// openResize is how things stood while the sizes from before an open resize still applied.
type openResize struct {
	// from is the earliest time at which the new sizes can apply.
	from      time.Time
	isWaiting bool
	// watched has the resources whose counters it needs, and measured those that were read.
	watched, measured polldata.Resources
	// measures is by container. It lacks one whose cgroup was not read.
	measures map[string]measure
}

type measure struct {
	periods    periods
	hasPeriods bool
	// counters and age are its cgroup's, and empty where that is younger than the resize.
	counters polldata.Counters
	age      time.Duration
}

// noteOpenResize measures the old sizes once, and again for as long as the resize waits.
func (p *podHistory) noteOpenResize(view *podView) {
	if view.pod.Resize == nil {
		p.open = nil
		return
	}
	if p.open == nil {
		p.open = &openResize{from: view.askedAt()}
	}
	open := p.open
	open.isWaiting = view.isWaiting()
	open.watched = resourcesAtStake(view.pod.Resize)
	if open.isWaiting {
		open.from = view.now.Truncate(time.Second)
	}
	if open.isWaiting || open.lacksMeasures() {
		p.measure(view)
	}
}

// lacksMeasures reports whether the counters of a resource at stake have yet to be read. They can come a poll late.
func (o *openResize) lacksMeasures() bool {
	return (o.watched.CPU && !o.measured.CPU) || (o.watched.Memory && !o.measured.Memory)
}

// resourcesAtStake has those that a resize lowers. Until that settles, it also has memory whose limit it raises, as
// kills make that urgent.
func resourcesAtStake(resize *snapshot.Resize) (atStake polldata.Resources) {
	isSettling := len(resize.States) == 0
	for _, change := range resize.Changes {
		if change.Volume == "" {
			atStake.CPU = atStake.CPU || lowers(change, cpu())
			atStake.Memory = atStake.Memory || lowers(change, memory()) || (change.Raises(snapshot.MemoryLimit) && !isSettling)
		}
	}
	return atStake
}

// measure takes how each part does now for how it did before the open resize.
func (p *podHistory) measure(view *podView) {
	open := p.open
	open.measured = view.countedResources()
	open.measures = map[string]measure{}
	for name, part := range p.parts {
		read, isRead := view.counters[view.cgroupID(name)]
		if !isRead {
			continue
		}
		next := measure{periods: part.periods.atLimit, hasPeriods: read.HasPeriods && part.periods.countedSince.Before(open.from)}
		if startedAt := view.cgroupStart(name); startedAt.Before(open.from) {
			next.counters = read
			next.age = view.now.Sub(startedAt)
		}
		open.measures[name] = next
	}
}

// before returns how a part did with one resource at its old size.
func (o *openResize) before(part *part, resource resource) records.Before {
	before := records.Before{Container: part.Name}
	wasKilled := hasTimeInHourBefore(part.Kills, o.from)
	before.HadRestarted = wasKilled || hasTimeInHourBefore(part.Restarts, o.from)
	measured := o.measures[part.Name]
	if resource == memory() {
		before.WasKilled = wasKilled || part.HasUndatedKill
	} else if measured.hasPeriods {
		before.Throttled = new(measured.periods.throttledFraction())
	}
	if pressure := resource.pressureIn(measured.counters); pressure.IsKnown {
		before.Waited = new(usualWaiting(pressure, measured.age))
	}
	return before
}

// beforeOf is empty for a container of which nothing was known.
func beforeOf(shrink *records.Shrink, container string) records.Before {
	i, found := slices.BinarySearchFunc(shrink.Before, container, func(before records.Before, name string) int {
		return cmp.Compare(before.Container, name)
	})
	if !found {
		return records.Before{}
	}
	return shrink.Before[i]
}
