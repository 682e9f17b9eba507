package aftermath

import (
	"cmp"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// counters adds up one cgroup's counters over the restarts of its container.
type counters struct {
	// cgroupID is that of the cgroup from which last was read.
	cgroupID string
	last     polldata.Counters
	// total counts from countedSince, when the first of those cgroups began.
	total, atLastRaise periods
	countedSince       time.Time
	hasPeriods         bool
	// throttledAt is the last reading in which over half of the new periods were throttled.
	throttledAt time.Time
}

// add takes a reading, and returns how many kills are new in it.
func (c *counters) add(now time.Time, cgroupID string, startedAt time.Time, read polldata.Counters) (kills int64) {
	if c.cgroupID == "" {
		c.countedSince = startedAt
	}
	if c.cgroupID != cgroupID {
		c.cgroupID, c.last = cgroupID, polldata.Counters{}
	}
	if read.HasPeriods {
		added := periods{max(read.Periods-c.last.Periods, 0), max(read.Throttled-c.last.Throttled, 0)}
		c.total, c.hasPeriods = periods{c.total.all + added.all, c.total.throttled + added.throttled}, true
		if c.last.Periods, c.last.Throttled = read.Periods, read.Throttled; added.throttledPart() > mostPeriods {
			c.throttledAt = now
		}
	}
	if read.HasOOMKills {
		kills, c.last.OOMKills = max(read.OOMKills-c.last.OOMKills, 0), read.OOMKills
	}
	return kills
}

// addCounters takes one reading of the pod's cgroups.
func (p *podHistory) addCounters(now time.Time, pod *snapshot.Pod, read map[string]polldata.Counters) {
	ofPod, isRead := read[pod.NodeUID]
	if !isRead {
		return
	}
	// What the first reading counts happened at an unknown time before the resize, unless its container is younger.
	isFirst, askedAt := p.part("").cgroupID == "", cmp.Or(pod.Status.ResizeAskedAt, now)
	if pod.Resize != nil {
		askedAt = polldata.Earliest(askedAt, pod.Resize.Start)
	}
	unexplained := p.part("").add(now, pod.NodeUID, pod.Status.StartedAt, ofPod)
	var replaced []*part
	for i := range pod.Containers {
		container := &pod.Containers[i]
		part := p.part(container.Name)
		ofContainer, isRead := read[container.RuntimeID]
		if len(pod.Containers) == 1 || (part.cgroupID != "" && (!isRead || part.cgroupID != container.RuntimeID)) {
			replaced = append(replaced, part)
		}
		if !isRead {
			continue
		}
		kills := part.add(now, container.RuntimeID, container.StartedAt, ofContainer)
		if unexplained -= kills; kills > 0 && isFirst && container.StartedAt.Before(askedAt) {
			part.addKill(askedAt.Add(-time.Second))
		} else if kills > 0 {
			part.addKill(now)
		}
	}
	// The pod's cgroup keeps the count of a container's that has gone. Of several that have, any could have had the kill.
	if unexplained > 0 && !isFirst && len(replaced) == 1 {
		replaced[0].addKill(now)
	}
}
