package aftermath

import (
	"math"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// harm returns nil unless the watch has that harm now.
func (w *watch) harm(kind snapshot.FindingKind, container string) *records.Harm {
	for i := range w.Harms {
		if w.Harms[i].Kind == kind && w.Harms[i].Container == container {
			return &w.Harms[i]
		}
	}
	return nil
}

func (w *watch) fieldOf(harm *records.Harm) snapshot.Field {
	if harm.IsOfRequest {
		return w.resource.request
	}
	return w.resource.limit
}

// startHarm blames the last resize that had lowered a field when the harm began.
func (w *watch) startHarm(kind snapshot.FindingKind, container string, field snapshot.Field, at, now time.Time) *records.Harm {
	w.freeze(at, now)
	w.Harms = append(w.Harms, records.Harm{Kind: kind, Container: container, IsOfRequest: !field.IsLimit(), Resize: w.causeAt(field, at)})
	return &w.Harms[len(w.Harms)-1]
}

func (w *watch) endHarm(now time.Time, kind snapshot.FindingKind, container string) {
	w.endHarms(now, func(harm *records.Harm) bool { return harm.Kind == kind && harm.Container == container })
}

// endHarms starts the hour after a harm that lasted until now. That of kills and restarts runs from the last one.
func (w *watch) endHarms(now time.Time, hasEnded func(*records.Harm) bool) {
	w.Harms = slices.DeleteFunc(w.Harms, func(harm records.Harm) bool {
		if hasEnded(&harm) && harm.SeenAt.IsZero() {
			w.HarmedAt = now
		}
		return hasEnded(&harm)
	})
}

// holdTimes keeps a harm that consists of kills or restarts, given their times in order. It reports false once an hour
// has passed with none.
func (w *watch) holdTimes(now time.Time, kind snapshot.FindingKind, container string, times []time.Time) bool {
	harm := w.harm(kind, container)
	if harm == nil {
		harm = w.startHarm(kind, container, w.resource.limit, times[0], now)
		harm.First = times[0]
	}
	if last := times[len(times)-1]; last.After(harm.Last) {
		harm.Last = last
		harm.SeenAt = now
		w.HarmedAt = now
	}
	if now.Sub(harm.SeenAt) < watchedFor {
		return true
	}
	w.endHarm(now, kind, container)
	return false
}

// holdFraction keeps a harm that is measured as a fraction. The figure is coarse, and stays put near a rounding
// boundary, so that neither the finding's words nor the records change with every poll.
func (w *watch) holdFraction(now time.Time, kind snapshot.FindingKind, field snapshot.Field, fraction, before float64) {
	const leastChange = 0.07
	harm := w.harm(kind, w.Container)
	if harm == nil {
		harm = w.startHarm(kind, w.Container, field, now, now)
		harm.FractionBefore = before
	}
	if math.Abs(fraction-harm.Fraction) > leastChange {
		harm.Fraction = math.Round(10*fraction) / 10
	}
}

// harms returns those of the pod's watches. Each symptom is told once.
func (p *podHistory) harms(pod *snapshot.Pod) (harms []polldata.Harm) {
	for _, w := range p.watches {
		for i := range w.Harms {
			harm := &w.Harms[i]
			isExplained := harm.Kind == snapshot.KindRestartingAfterResize && p.hasHarm(snapshot.KindOOMAfterResize, harm.Container)
			if !isExplained {
				harms = addHarm(harms, w.publish(pod, harm))
			}
		}
	}
	return harms
}

func (p *podHistory) hasHarm(kind snapshot.FindingKind, container string) bool {
	return slices.ContainsFunc(p.watches, func(w *watch) bool { return w.harm(kind, container) != nil })
}

// addHarm joins the kills, or the restarts, of a container that is under several lowered limits.
func addHarm(harms []polldata.Harm, next polldata.Harm) []polldata.Harm {
	i := slices.IndexFunc(harms, func(other polldata.Harm) bool {
		return other.Kind == next.Kind && other.Container == next.Container && !other.Since.IsZero()
	})
	if i < 0 {
		return append(harms, next)
	}
	harms[i].MayBeEitherLimit = harms[i].MayBeEitherLimit || harms[i].Field != next.Field
	harms[i].Baselines = addBaseline(harms[i].Baselines, next.Baselines[0])
	return harms
}

// addBaseline keeps one size for each container.
func addBaseline(baselines []snapshot.SizeChange, next snapshot.SizeChange) []snapshot.SizeChange {
	i := slices.IndexFunc(baselines, func(other snapshot.SizeChange) bool { return other.Container == next.Container })
	if i < 0 {
		return append(baselines, next)
	}
	baselines[i].Old = baselines[i].Old.Or(next.Old)
	baselines[i].New = baselines[i].New.Or(next.New)
	return baselines
}

func (w *watch) publish(pod *snapshot.Pod, harm *records.Harm) polldata.Harm {
	published := harmBy(&harm.Resize, harm.Kind, pod, w.Container)
	published.Container = harm.Container
	published.Field = w.fieldOf(harm)
	published.Baselines = []snapshot.SizeChange{{Container: w.Container, Old: w.baselineSize(), New: w.Applied}}
	published.Since = harm.First
	published.Fraction = harm.Fraction
	published.FractionBefore = harm.FractionBefore
	return published
}

// harmBy starts the harm that a resize did by changing the size of a container or, with no name, of the pod.
func harmBy(cause *records.Cause, kind snapshot.FindingKind, pod *snapshot.Pod, resized string) polldata.Harm {
	return polldata.Harm{
		Kind:      kind,
		Pod:       pod,
		Container: resized,
		Trace:     cause.Trace,
		End:       cause.End,
		AskedBy:   cause.AskedBy,
		Change:    snapshot.SizeChange{Container: resized, Old: cause.Old, New: cause.New},
	}
}

// describeHarmed tells advice the size that a hurt container, or pod, needs back.
func (w *watch) describeHarmed(view *podView) {
	if len(w.Harms) == 0 {
		return
	}
	needed := &view.pod.HarmedBelow
	if w.Container != "" {
		container := view.container(w.Container)
		if container == nil {
			return
		}
		needed = &container.HarmedBelow
	}
	baseline := w.baselineSize()
	for _, field := range w.resource.fields() {
		needed[field] = baseline[field]
	}
}
