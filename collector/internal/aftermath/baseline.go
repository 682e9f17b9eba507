package aftermath

import (
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// maxWatches bounds those of one pod. The newest stay.
	maxWatches = 64
	maxShrinks = 16
)

// resource is CPU or memory.
type resource struct {
	name           string
	request, limit snapshot.Field
}

func cpu() resource { return resource{snapshot.ResourceCPU, snapshot.CPURequest, snapshot.CPULimit} }

func memory() resource {
	return resource{snapshot.ResourceMemory, snapshot.MemoryRequest, snapshot.MemoryLimit}
}

func resources() [2]resource { return [2]resource{cpu(), memory()} }

// fields has the limit first, which is the likelier cause where both fell.
func (r resource) fields() [2]snapshot.Field { return [2]snapshot.Field{r.limit, r.request} }

// of leaves the other resource of a size Unknown.
func (r resource) of(size snapshot.Size) (own snapshot.Size) {
	own[r.request] = size[r.request]
	own[r.limit] = size[r.limit]
	return own
}

// isLower compares two amounts of a field. No limit is the highest limit, and no request is never watched.
func isLower(field snapshot.Field, a, b snapshot.Amount) bool {
	if field.IsLimit() {
		return a.IsBelow(b)
	}
	return a.IsSet() && a < b
}

func lowers(change snapshot.SizeChange, r resource) bool {
	return isLower(r.limit, change.New[r.limit], change.Old[r.limit]) || isLower(r.request, change.New[r.request], change.Old[r.request])
}

// watch follows one resource of a container, or of a pod as a whole, while that is below its baseline.
type watch struct {
	records.Watch
	resource resource
}

func (p *podHistory) watchOf(container string, resource resource) *watch {
	for _, w := range p.watches {
		if w.Container == container && w.resource == resource {
			return w
		}
	}
	return nil
}

// hasLoweredLimit reports whether a limit of a container or, with no name, of the pod is below its baseline.
func (p *podHistory) hasLoweredLimit(container string, resource resource) bool {
	w := p.watchOf(container, resource)
	return w != nil && w.baseline(resource.limit) != nil
}

// addShrink watches a resource that the pod's last resize has lowered.
func (p *podHistory) addShrink(open *openResize, change snapshot.SizeChange, resource resource) {
	w := p.watchOf(change.Container, resource)
	if resource == cpu() && change.Container != "" && p.part(change.Container).IsBoosted {
		// What a start-up boost falls to is the baseline.
		p.watches = slices.DeleteFunc(p.watches, func(other *watch) bool { return other == w })
		p.forgetTrouble(change.Container, resource, p.last.End)
		return
	}
	if w == nil {
		w = &watch{resource: resource}
		w.Watch = records.Watch{Container: change.Container, Resource: resource.name, Applied: resource.of(change.New)}
		p.watches = append(newest(p.watches, maxWatches-1), w)
	}
	shrink := records.Shrink{Resize: causeOf(p.last), From: open.from}
	shrink.Resize.Old = resource.of(change.Old)
	shrink.Resize.New = resource.of(change.New)
	for _, part := range p.partsUnder(change.Container) {
		shrink.Before = append(shrink.Before, open.before(part, resource))
		if resource == cpu() && change.Lowers(resource.limit) {
			part.periods.atLimit = part.periods.atLimit.since(open.measures[part.Name].periods)
		}
	}
	w.add(shrink)
}

func causeOf(resize *snapshot.ClosedResize) records.Cause {
	return records.Cause{Trace: resize.Trace, End: resize.End, AskedBy: resize.AskedBy}
}

func (w *watch) add(shrink records.Shrink) {
	for _, field := range w.resource.fields() {
		if amount := shrink.Resize.New[field]; !w.Applied[field].IsSet() || isLower(field, amount, w.Applied[field]) {
			w.Applied[field] = amount
		}
	}
	if len(w.Shrinks) >= maxShrinks {
		oldest := 0
		for w.isBaseline(&w.Shrinks[oldest]) {
			oldest++
		}
		w.Shrinks = slices.Delete(w.Shrinks, oldest, oldest+1)
	}
	w.Shrinks = append(w.Shrinks, shrink)
}

func (w *watch) isBaseline(shrink *records.Shrink) bool {
	return shrink == w.baseline(w.resource.limit) || shrink == w.baseline(w.resource.request)
}

// baseline returns the shrink that left a field's largest amount, or nil where the field is not below that.
func (w *watch) baseline(field snapshot.Field) *records.Shrink {
	return w.largest(field, func(*records.Shrink) bool { return true })
}

// baselineAt is the baseline as it was at a time.
func (w *watch) baselineAt(field snapshot.Field, at time.Time) *records.Shrink {
	return w.largest(field, func(shrink *records.Shrink) bool { return !at.Before(shrink.From) && !w.hasExpired(shrink, at) })
}

func (w *watch) largest(field snapshot.Field, counts func(*records.Shrink) bool) (largest *records.Shrink) {
	amount := w.Applied[field]
	for i := range w.Shrinks {
		shrink := &w.Shrinks[i]
		if w.explainsDrop(shrink, field) && counts(shrink) && !isLower(field, shrink.Resize.Old[field], amount) {
			largest = shrink
			amount = shrink.Resize.Old[field]
		}
	}
	return largest
}

// explainsDrop reports whether a shrink lowered a field from more than it has now.
func (w *watch) explainsDrop(shrink *records.Shrink, field snapshot.Field) bool {
	old := shrink.Resize.Old[field]
	return isLower(field, shrink.Resize.New[field], old) && isLower(field, w.Applied[field], old)
}

// causeAt returns the last resize that had lowered a field at a time. There is one wherever there was a baseline.
func (w *watch) causeAt(field snapshot.Field, at time.Time) (cause records.Cause) {
	for i := range w.Shrinks {
		if shrink := &w.Shrinks[i]; w.explainsDrop(shrink, field) && !at.Before(shrink.From) {
			cause = shrink.Resize
		}
	}
	return cause
}

// baselineSize has the fields that are below their baseline.
func (w *watch) baselineSize() (size snapshot.Size) {
	for _, field := range w.resource.fields() {
		if shrink := w.baseline(field); shrink != nil {
			size[field] = shrink.Resize.Old[field]
		}
	}
	return size
}

func (w *watch) isFrozen() bool { return !w.HarmedAt.IsZero() }

func (w *watch) hasExpired(shrink *records.Shrink, at time.Time) bool {
	return !w.isFrozen() && at.Sub(shrink.Resize.End) >= watchedFor
}

// freeze keeps the baseline as it was at the time of some harm, for an hour from now.
func (w *watch) freeze(harmedAt, now time.Time) {
	w.dropShrinks(harmedAt)
	w.HarmedAt = now
}

// expire ends a freeze after an hour with no harm, and forgets the sizes that no longer count.
func (w *watch) expire(now time.Time) {
	if len(w.Harms) == 0 && now.Sub(w.HarmedAt) >= watchedFor {
		w.HarmedAt = time.Time{}
	}
	w.dropShrinks(now)
}

func (w *watch) dropShrinks(at time.Time) {
	w.Shrinks = slices.DeleteFunc(w.Shrinks, func(shrink records.Shrink) bool {
		isBack := !w.explainsDrop(&shrink, w.resource.limit) && !w.explainsDrop(&shrink, w.resource.request)
		return isBack || w.hasExpired(&shrink, at)
	})
}

// skip leaves a time in which nobody looked out of the hours that must pass with no harm.
func (w *watch) skip(gap time.Duration, now time.Time) {
	later := func(at time.Time) time.Time {
		if at.IsZero() {
			return at
		}
		return polldata.Earliest(at.Add(max(gap, 0)), now)
	}
	w.HarmedAt = later(w.HarmedAt)
	for i := range w.Harms {
		w.Harms[i].SeenAt = later(w.Harms[i].SeenAt)
	}
}

// takeRaises ends the harms of a field that has risen. The baseline stays frozen, so they come back if it is still too low.
func (p *podHistory) takeRaises(view *podView, w *watch) {
	raisedAt := view.now
	if p.missedAResize {
		raisedAt = view.askedAt()
	}
	for _, field := range w.resource.fields() {
		amount := view.appliedAmount(w.Container, field)
		if !isLower(field, w.Applied[field], amount) || sizes.RunsAs(field, w.Applied[field], amount) {
			continue
		}
		w.Applied[field] = amount
		w.endHarms(view.now, func(harm *records.Harm) bool { return w.fieldOf(harm) == field })
		if field.IsLimit() {
			p.forgetTrouble(w.Container, w.resource, raisedAt)
			for _, part := range p.partsUnder(w.Container) {
				part.Restarts = timesAfter(part.Restarts, raisedAt)
			}
		}
	}
}
