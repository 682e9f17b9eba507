package aftermath

import (
	"math"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// These are fractions of a container's time.
const littleWaiting, muchWaiting = 0.05, 0.25

func (r resource) pressureIn(read polldata.Counters) polldata.Pressure {
	if r == cpu() {
		return read.CPUPressure
	}
	return read.MemoryPressure
}

// usualWaiting is the kernel's longest average. That starts from 0, which is made up for in a young cgroup.
func usualWaiting(pressure polldata.Pressure, age time.Duration) float64 {
	const window = 300 * time.Second
	weight := 1 - math.Exp(-max(age, time.Second).Seconds()/window.Seconds())
	return min(pressure.Last300s/weight, 1)
}

// farBelowBaseline returns the baseline of a field that is a quarter or more below it, or nil.
func (w *watch) farBelowBaseline(field snapshot.Field, at time.Time) *records.Shrink {
	baseline := w.baselineAt(field, at)
	if baseline == nil {
		return nil
	}
	old := baseline.Resize.Old[field]
	if old.IsSet() && float64(w.Applied[field]) > 0.75*float64(old) {
		return nil
	}
	return baseline
}

// starvingField returns the field that would be blamed for waiting, with its baseline, or a nil baseline. Throttling has
// a rule of its own, so for CPU the request is the likelier cause.
func (w *watch) starvingField(now time.Time) (snapshot.Field, *records.Shrink) {
	first, second := w.resource.limit, w.resource.request
	if w.resource == cpu() {
		first, second = second, first
	}
	if baseline := w.farBelowBaseline(first, now); baseline != nil {
		return first, baseline
	}
	return second, w.farBelowBaseline(second, now)
}

// judgeWaiting blames a much lower request or limit where a container waits much for that resource, and waited little at
// the baseline. The shorter average sees it begin, and the longer one carries it through a lull.
func (p *podHistory) judgeWaiting(view *podView, w *watch) {
	const kind = snapshot.KindStarvedAfterResize
	field, baseline := w.starvingField(view.now)
	// The kernel counts a throttled task as waiting.
	isThrottled := w.resource == cpu() && (p.hasHarm(snapshot.KindThrottledAfterResize, w.Container) || p.hasHarm(snapshot.KindThrottledAfterResize, ""))
	if baseline == nil || isThrottled || view.pod.Status.Finished() || !view.readsCgroups {
		w.endHarm(view.now, kind, w.Container)
		return
	}
	if view.counters == nil {
		return
	}
	pressure := w.resource.pressureIn(view.counters[view.cgroupID(w.Container)])
	before := beforeOf(baseline, w.Container).Waited
	fraction := max(pressure.Last10s, pressure.Last60s)
	if fraction > muchWaiting && before != nil && *before < littleWaiting {
		w.holdFraction(view.now, kind, field, fraction, *before)
	} else {
		w.endHarm(view.now, kind, w.Container)
	}
}

// cannotSeeWaiting reports whether a size is low enough to starve a container, and its pressure is or was unknown.
func (w *watch) cannotSeeWaiting(view *podView) bool {
	_, baseline := w.starvingField(view.now)
	return baseline != nil && (beforeOf(baseline, w.Container).Waited == nil || w.lacksPressure(view))
}

// lacksPressure reports whether the kernel gives none for a watched cgroup that was read.
func (p *podHistory) lacksPressure(view *podView) bool {
	return slices.ContainsFunc(p.watches, func(w *watch) bool { return w.lacksPressure(view) })
}

func (w *watch) lacksPressure(view *podView) bool {
	read := view.counters[view.cgroupID(w.Container)]
	wasRead := read.HasOOMKills
	if w.resource == cpu() {
		wasRead = read.HasPeriods
	}
	return wasRead && !w.resource.pressureIn(read).IsKnown
}
