package resize

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Tracker follows every pod's resizes from opening to outcome.
type Tracker struct {
	stuckAfter time.Duration
	ids        *polldata.IDs
	emit       func(snapshot.Event)
	// pods are by node-side UID.
	pods   map[string]*trackedPod
	totals []snapshot.OutcomeTotal
	// now is the latest time that the tracker was given, and lastUpdate that of the latest pod update.
	now, lastUpdate time.Time
}

// NewTracker returns a Tracker that hands its events to emit.
func NewTracker(stuckAfter time.Duration, ids *polldata.IDs, emit func(snapshot.Event)) *Tracker {
	return &Tracker{stuckAfter: stuckAfter, ids: ids, emit: emit, pods: map[string]*trackedPod{}, totals: noOutcomes()}
}

// observe takes the next state of a pod, joined with the checkpoints, and what the kubelet reports of its resize.
func (t *Tracker) observe(now time.Time, pod *snapshot.Pod, reported []snapshot.ResizeState) {
	// A pod that ends loses its conditions, which would otherwise look like success.
	if isEnding(pod) {
		t.forget(now, pod.NodeUID, endOf(pod))
		return
	}
	tracked, isKnown := t.pods[pod.NodeUID]
	if !isKnown {
		tracked = &trackedPod{}
		t.pods[pod.NodeUID] = tracked
	}
	t.advance(now, tracked)
	before, outageStart := tracked.seen.shape, tracked.outageStart
	next := observation{ref: pod.PodRef, status: pod.Status, shape: shapeOf(pod, before), reported: reported}
	if tracked.open != nil && tracked.open.endedBefore(&next, &tracked.seen) {
		t.close(now, tracked, "")
	}
	tracked.seen = next
	tracked.isRestored = false
	tracked.outageStart = time.Time{}

	switch {
	case tracked.open != nil:
		tracked.open.noteSpec(now, next.shape, before)
	case pod.Status == nil:
		t.openFromCheckpoints(now, tracked, before, isKnown)
	case !isKnown:
		// Only a spec that has never changed is known to ask for no new size of a volume.
		if next.reportsAResize() || (len(reported) > 0 && pod.Status.Generation != 1) || next.isUnderWay() {
			t.openFound(now, tracked, next.shape.inForce(), time.Time{})
		}
	case !next.reportsAResize() && !next.shape.departsFrom(before):
	case outageStart.IsZero():
		t.open(now, tracked, before)
	default:
		t.openFound(now, tracked, before, outageStart)
	}
	if tracked.open != nil {
		tracked.open.noteRestarts(pod)
	}
	t.advance(now, tracked)
	if open := tracked.open; open != nil && !outageStart.IsZero() && open.AgreedAt.Equal(open.at(now)) {
		open.Ending.EndUnseen = true
	}
}

// forget drops a pod that finished or went, and closes its resize. What ended it may be unknown.
func (t *Tracker) forget(now time.Time, nodeUID string, endedBy snapshot.EndedBy) {
	tracked := t.pods[nodeUID]
	if tracked == nil {
		return
	}
	t.advance(now, tracked)
	if tracked.open != nil {
		t.close(now, tracked, endedBy)
	}
	delete(t.pods, nodeUID)
}

// forgetAllBut forgets every pod for which keep is false. Nothing tells how those ended.
func (t *Tracker) forgetAllBut(now time.Time, keep func(nodeUID string) bool) {
	for nodeUID := range t.pods {
		if !keep(nodeUID) {
			t.forget(now, nodeUID, "")
		}
	}
}

// suspend freezes every pod until it is next observed: during an outage, no state ends and no resize closes.
func (t *Tracker) suspend(now time.Time) {
	for _, tracked := range t.pods {
		if !tracked.isSuspended() {
			t.advance(now, tracked)
			tracked.outageStart = now
		}
	}
}

// advance does what time alone brings about.
func (t *Tracker) advance(now time.Time, tracked *trackedPod) {
	if tracked.isSuspended() {
		return
	}
	t.openAfterGap(now, tracked)
	open := tracked.open
	if open == nil {
		return
	}
	now = open.at(now)
	t.endStates(tracked, open.update(now, &tracked.seen), now)
	switch {
	case open.isSettling():
		if now.Sub(open.AgreedAt) >= settleTime {
			t.close(now, tracked, "")
		}
	case !open.WasStuck && !open.isMoving() && now.Sub(open.Start) >= t.stuckAfter:
		open.WasStuck = true
		t.emit(snapshot.ResizeStuck{Pod: tracked.seen.ref, Workload: tracked.workload(), Resize: open.view(), At: open.Start.Add(t.stuckAfter)})
	}
}

// openResize returns a pod's open resize, or nil.
func (t *Tracker) openResize(nodeUID string) *snapshot.Resize {
	if tracked := t.pods[nodeUID]; tracked != nil && tracked.open != nil {
		return new(tracked.open.view())
	}
	return nil
}

// Outcomes returns the totals so far. The result is never changed afterwards.
func (t *Tracker) Outcomes() []snapshot.OutcomeTotal { return t.totals }

// Deadline returns when the pods must next be observed even if none changes, or zero.
func (t *Tracker) Deadline() time.Time {
	var next time.Time
	for _, tracked := range t.pods {
		if tracked.isSuspended() {
			continue
		}
		next = polldata.Earliest(next, polldata.After(tracked.gapSince, checkpointGapTime))
		if tracked.open != nil {
			next = polldata.Earliest(next, tracked.open.deadline(t.stuckAfter))
		}
	}
	return next
}
