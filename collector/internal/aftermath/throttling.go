package aftermath

import (
	"cmp"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// These are fractions of the periods in which a container ran.
	fewPeriods, mostPeriods = 0.2, 0.5
	// minPeriods keeps a short burst from counting. It is five seconds of work.
	minPeriods = 50
	// throttlingEndsAfter is for a container that has gone idle, whose fraction since the resize no longer moves.
	throttlingEndsAfter = 5 * time.Minute
)

// periods counts those of a CPU quota.
type periods struct{ all, throttled int64 }

func (p periods) since(earlier periods) periods {
	return periods{max(p.all-earlier.all, 0), max(p.throttled-earlier.throttled, 0)}
}

// throttledFraction is 0 for no periods, as a container with no quota has.
func (p periods) throttledFraction() float64 { return float64(p.throttled) / float64(max(p.all, 1)) }

// periodMeter adds up a container's periods over its restarts. It moves with every poll, so it is in no record.
type periodMeter struct {
	// cgroupID is that of the cgroup from which last was read, and countedSince the start of the first that was read.
	cgroupID     string
	last         periods
	countedSince time.Time
	// atLimit counts from the last change of the limit.
	atLimit periods
	// throttledAt is the last reading in which over half of the new periods were throttled.
	throttledAt time.Time
}

// countPeriods takes one reading of the pod's cgroups.
func (p *podHistory) countPeriods(view *podView) {
	for name, part := range p.parts {
		id := view.cgroupID(name)
		read := view.counters[id]
		if !read.HasPeriods {
			continue
		}
		meter, total := &part.periods, periods{read.Periods, read.Throttled}
		if meter.cgroupID == "" {
			meter.countedSince = view.cgroupStart(name)
			// Under a limit that has fallen already, the first reading has periods from both sides of that.
			if p.watchOf(name, cpu()) != nil || p.watchOf("", cpu()) != nil {
				meter.last = total
			}
		} else if meter.cgroupID != id {
			meter.last = periods{}
		}
		meter.cgroupID = id
		meter.add(view.now, total)
	}
}

func (m *periodMeter) add(now time.Time, total periods) {
	added := total.since(m.last)
	m.last = total
	m.atLimit.all += added.all
	m.atLimit.throttled += added.throttled
	if added.throttledFraction() > mostPeriods {
		m.throttledAt = now
	}
}

// judgeThrottling blames a lower CPU limit where most periods are throttled, and few were at the baseline. Under a pod's
// limit it goes by the most throttled cgroup, since the containers with no limit inherit the quota.
func (p *podHistory) judgeThrottling(view *podView, w *watch) {
	const kind = snapshot.KindThrottledAfterResize
	baseline := w.baselineAt(snapshot.CPULimit, view.now)
	if baseline == nil || view.pod.Status.Finished() || !view.readsCgroups {
		w.endHarm(view.now, kind, w.Container)
		return
	}
	isHeld := w.harm(kind, w.Container) != nil
	var fraction, fractionBefore float64
	isUndecided := false
	for _, part := range p.partsUnder(w.Container) {
		if w.Container == "" && view.hasOwnLimit(part.Name, snapshot.CPULimit) && !p.hasLoweredLimit(part.Name, cpu()) {
			continue // its cgroup counts what its own, unchanged quota does
		}
		meter, before := &part.periods, beforeOf(baseline, part.Name).Throttled
		if isHeld {
			meter.throttledAt = cmp.Or(meter.throttledAt, view.now) // an earlier exporter found it
		}
		if before == nil || *before >= fewPeriods || view.now.Sub(meter.throttledAt) >= throttlingEndsAfter {
			continue
		}
		if meter.atLimit.all < minPeriods {
			isUndecided = true
		} else if meter.atLimit.throttledFraction() > fraction {
			fraction = meter.atLimit.throttledFraction()
			fractionBefore = *before
		}
	}
	if fraction > mostPeriods {
		w.holdFraction(view.now, kind, snapshot.CPULimit, fraction, fractionBefore)
	} else if !isUndecided {
		w.endHarm(view.now, kind, w.Container)
	}
}
