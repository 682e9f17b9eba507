package resize

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	countedFor = 24 * time.Hour
	// maxWorkloads bounds the series on a node whose Jobs each have a name of their own. The most recent are kept.
	maxWorkloads = 256
)

// Counter counts each workload's resizes, and what they cost.
type Counter struct {
	// workloads is sorted. Snapshots and records share it, so it is copied before each change.
	workloads []snapshot.WorkloadResizes
	deadline  time.Time
}

// Records returns the counts.
func (c *Counter) Records() []snapshot.WorkloadResizes { return c.workloads }

// Restore takes an earlier exporter's counts, before the first Update.
func (c *Counter) Restore(saved []snapshot.WorkloadResizes, now time.Time) {
	c.workloads = slices.CompactFunc(slices.SortedFunc(slices.Values(saved), compareWorkloads), func(a, b snapshot.WorkloadResizes) bool {
		return compareWorkloads(a, b) == 0
	})
	for i := range c.workloads {
		c.workloads[i].LastAt = polldata.Earliest(c.workloads[i].LastAt, now)
	}
}

// Deadline returns when Update must next be called even if nothing changes, or zero.
func (c *Counter) Deadline() time.Time { return c.deadline }

// Update takes all of a poll's events, and gives the counts to its state. A workload's counts begin as soon as a resize
// is open, so that a scrape can see them at 0.
func (c *Counter) Update(now time.Time, state *snapshot.State, events []snapshot.Event) {
	isResizing := map[workloadKey]bool{}
	for i := range state.Pods {
		pod := &state.Pods[i]
		if pod.Resize == nil || pod.Status == nil {
			continue
		}
		key := workloadKey{pod.Namespace, pod.Status.Workload}
		isResizing[key] = true
		if _, isCounted := c.find(key); !isCounted {
			c.edit(key).LastAt = now
		}
	}
	for _, event := range events {
		switch event := event.(type) {
		case snapshot.ResizeClosed:
			c.countClosed(now, &event)
		case snapshot.ResizeAftermath:
			c.countHarm(&event)
		}
	}
	c.forgetOld(now, isResizing)
	state.WorkloadResizes = c.workloads
}

func (c *Counter) countClosed(now time.Time, closed *snapshot.ResizeClosed) {
	counts := c.edit(workloadKey{closed.Pod.Namespace, closed.Workload})
	counts.LastAt = now
	counts.Closed++
	if wasInPlace(&closed.ClosedResize) {
		counts.InPlace++
	}
	if len(closed.Restarted) > 0 {
		counts.Restarted++
	}
	if closed.EndedBy == snapshot.PodEvicted {
		counts.Evicted++
	}
	if len(closed.Preempted) > 0 {
		counts.Preempted++
	}
}

func wasInPlace(resize *snapshot.ClosedResize) bool {
	return resize.Outcome == snapshot.Completed && len(resize.Restarted) == 0 && len(resize.Preempted) == 0
}

// countHarm counts a resize's first harm, which is a finding above info.
func (c *Counter) countHarm(aftermath *snapshot.ResizeAftermath) {
	resize := &aftermath.Resize
	if aftermath.Finding.Severity == snapshot.Info || !wasInPlace(resize) {
		return
	}
	for _, earlier := range resize.Aftermath {
		if earlier.FindingID != aftermath.Finding.ID && earlier.Severity != snapshot.Info {
			return
		}
	}
	key := workloadKey{resize.Pod.Namespace, resize.Workload}
	if at, isCounted := c.find(key); isCounted && c.workloads[at].Harmful < c.workloads[at].InPlace {
		c.edit(key).Harmful++
	}
}

// forgetOld spares the workloads that have a resize open.
func (c *Counter) forgetOld(now time.Time, isResizing map[workloadKey]bool) {
	isSpared := func(counts snapshot.WorkloadResizes) bool { return isResizing[keyOf(counts)] }
	isSurplus := map[workloadKey]bool{}
	if len(c.workloads) > maxWorkloads {
		idle := slices.DeleteFunc(slices.Clone(c.workloads), isSpared)
		slices.SortStableFunc(idle, func(a, b snapshot.WorkloadResizes) int { return b.LastAt.Compare(a.LastAt) })
		for i, counts := range idle {
			isSurplus[keyOf(counts)] = i >= maxWorkloads
		}
	}
	isOld := func(counts snapshot.WorkloadResizes) bool {
		return isSurplus[keyOf(counts)] || (now.Sub(counts.LastAt) >= countedFor && !isSpared(counts))
	}
	if slices.ContainsFunc(c.workloads, isOld) {
		c.workloads = slices.DeleteFunc(slices.Clone(c.workloads), isOld)
	}
	c.deadline = time.Time{}
	for _, counts := range c.workloads {
		if !isSpared(counts) {
			c.deadline = polldata.Earliest(c.deadline, counts.LastAt.Add(countedFor))
		}
	}
}

type workloadKey struct {
	namespace string
	workload  snapshot.Workload
}

func keyOf(counts snapshot.WorkloadResizes) workloadKey {
	return workloadKey{counts.Namespace, counts.Workload}
}

func (k workloadKey) noCounts() snapshot.WorkloadResizes {
	return snapshot.WorkloadResizes{Namespace: k.namespace, Workload: k.workload}
}

func compareWorkloads(a, b snapshot.WorkloadResizes) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Workload.Type, b.Workload.Type), cmp.Compare(a.Workload.Name, b.Workload.Name))
}

func (c *Counter) find(key workloadKey) (at int, isCounted bool) {
	return slices.BinarySearchFunc(c.workloads, key.noCounts(), compareWorkloads)
}

// edit returns a workload's counts in a new list, and adds them if there are none.
func (c *Counter) edit(key workloadKey) *snapshot.WorkloadResizes {
	at, isCounted := c.find(key)
	c.workloads = slices.Clone(c.workloads)
	if !isCounted {
		c.workloads = slices.Insert(c.workloads, at, key.noCounts())
	}
	return &c.workloads[at]
}
