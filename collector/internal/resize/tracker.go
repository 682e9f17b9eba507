package resize

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// checkpointGapTime is how long the two checkpoints may differ before that alone counts as a resize.
const checkpointGapTime = 30 * time.Second

// observation is the last that was seen of a pod.
type observation struct {
	ref      snapshot.PodRef
	status   *snapshot.PodStatus
	shape    shape
	reported []snapshot.ResizeState
	// restartable are the containers that a resize can restart.
	restartable []snapshot.Container
}

// report returns the reported state that has one of these names, or nil.
func (o *observation) report(names ...snapshot.StateName) *snapshot.ResizeState {
	if i := slices.IndexFunc(o.reported, func(state snapshot.ResizeState) bool { return slices.Contains(names, state.Name) }); i >= 0 {
		return &o.reported[i]
	}
	return nil
}

type trackedPod struct {
	seen observation
	open *resize
	// outageStart is set from the start of an outage until the pod is seen again.
	outageStart time.Time
	// gapSince is when the checkpoints began to differ, for a pod without status.
	gapSince time.Time
	// lastResizeRequest is when the previous resize was requested. A new resize needs a later time.
	lastResizeRequest time.Time
}

// Tracker follows every pod's resizes from opening to outcome.
type Tracker struct {
	stuckAfter time.Duration
	ids        *polldata.IDs
	emit       func(snapshot.Event)
	pods       map[string]*trackedPod
	totals     []snapshot.OutcomeTotal
	// now is the latest time that the tracker was given, and lastUpdate that of the latest pod update.
	now, lastUpdate time.Time
}

// NewTracker returns a Tracker that hands its events to emit.
func NewTracker(stuckAfter time.Duration, ids *polldata.IDs, emit func(snapshot.Event)) *Tracker {
	return &Tracker{stuckAfter: stuckAfter, ids: ids, emit: emit, pods: map[string]*trackedPod{}, totals: noOutcomes()}
}

// Observe takes the next state of a pod, joined with the checkpoints, and what the kubelet reports of its resize.
func (t *Tracker) Observe(now time.Time, pod *snapshot.Pod, reported []snapshot.ResizeState) {
	// A pod that ends loses its conditions, which would otherwise look like success.
	if pod.Status.Finished() || (pod.Status != nil && pod.Status.Deleting) {
		t.Forget(now, pod.NodeUID)
		return
	}
	tracked, known := t.pods[pod.NodeUID]
	if !known {
		tracked = &trackedPod{}
		t.pods[pod.NodeUID] = tracked
	}
	t.advance(now, tracked)
	before, outageStart := tracked.seen.shape, tracked.outageStart
	next := observation{ref: pod.PodRef, status: pod.Status, shape: shapeOf(pod, before), reported: reported}
	for i := range pod.Containers {
		if pod.Containers[i].RestartsOn != nil {
			next.restartable = append(next.restartable, pod.Containers[i])
		}
	}
	if tracked.open != nil && tracked.open.endedBefore(&next, &tracked.seen) {
		t.closeNow(now, tracked)
	}
	tracked.seen, tracked.outageStart = next, time.Time{}

	switch seen := &tracked.seen; {
	case tracked.open != nil:
		tracked.open.noteSpec(now, seen.shape, before)
	case pod.Status == nil:
		t.observeCheckpoints(now, tracked, before, known)
	case !known && (len(reported) > 0 || isUnderWay(seen)):
		t.openFound(now, tracked, seen.shape.inForce(), time.Time{})
	case known && (len(reported) > 0 || seen.shape.departsFrom(before)):
		if outageStart.IsZero() {
			t.open(now, tracked, before)
		} else {
			t.openFound(now, tracked, before, outageStart)
		}
	}
	t.advance(now, tracked)
}

// isUnderWay reports whether a pod seen for the first time has a resize that the kubelet does not report.
// An NRI plugin can make the status differ from the spec for good, so that alone counts only for an unanswered spec.
func isUnderWay(seen *observation) bool {
	gaps, status := seen.shape.gaps(), seen.status
	answered := status.Generation == 1 || (status.ObservedGeneration > 0 && status.ObservedGeneration >= status.Generation)
	return gaps.allocation || (gaps.any() && status.Generation != 1 && (gaps.beyondStatus || !answered))
}

// observeCheckpoints opens the resizes that can be told without pod status.
func (t *Tracker) observeCheckpoints(now time.Time, tracked *trackedPod, before shape, known bool) {
	seen := &tracked.seen
	if !seen.shape.gaps().actuation {
		tracked.gapSince = time.Time{}
	} else if tracked.gapSince.IsZero() {
		tracked.gapSince = now
	}
	if len(seen.reported) > 0 {
		if !known {
			before = seen.shape
		}
		t.open(now, tracked, before)
		tracked.open.undated = !known
	}
}

func (t *Tracker) open(start time.Time, tracked *trackedPod, baseline shape) {
	tracked.open = &resize{start: start, baseline: baseline, changes: tracked.seen.shape.changesFrom(baseline)}
	tracked.gapSince = time.Time{}
	if asked := tracked.askedAt(); asked.IsZero() {
		tracked.open.trace = t.ids.Random()
	} else {
		tracked.open.trace, tracked.lastResizeRequest = resizeTrace(tracked.seen.ref.UID, asked), asked
	}
}

// askedAt returns when the API server says that the present resize was asked for, or zero.
func (p *trackedPod) askedAt() time.Time {
	if p.seen.status == nil || p.seen.status.ResizeAskedAt.Unix() <= p.lastResizeRequest.Unix() {
		return time.Time{}
	}
	return p.seen.status.ResizeAskedAt
}

// openFound opens a resize that began while nobody was watching, though not before notBefore.
func (t *Tracker) openFound(now time.Time, tracked *trackedPod, baseline shape, notBefore time.Time) {
	var age time.Duration
	dated := false
	older := func(at time.Time) {
		if !at.IsZero() {
			age, dated = max(age, now.Sub(at)), true
		}
	}
	older(tracked.askedAt())
	for _, state := range tracked.seen.reported {
		older(state.Since)
	}
	if !notBefore.IsZero() {
		age = min(age, now.Sub(notBefore))
	}
	t.open(now.Add(-age), tracked, baseline) // counted back from now, to keep its monotonic reading
	tracked.open.foundAtStart, tracked.open.undated = notBefore.IsZero(), !dated
	tracked.open.backdateUntil = now.Add(polldata.RestartGrace)
	tracked.open.update(now, &tracked.seen)
	tracked.open.backdate(now, &tracked.seen)
}

// Forget drops a pod that finished or went, and closes its resize.
func (t *Tracker) Forget(now time.Time, nodeUID string) {
	tracked := t.pods[nodeUID]
	if tracked == nil {
		return
	}
	t.advance(now, tracked)
	if tracked.open != nil {
		t.closeNow(now, tracked)
	}
	delete(t.pods, nodeUID)
}

// closeNow closes a resize without waiting for it to settle. It is abandoned unless it had reached its size.
func (t *Tracker) closeNow(now time.Time, tracked *trackedPod) {
	open := tracked.open
	outcome, end := snapshot.Abandoned, cmp.Or(open.agreedAt, open.at(now))
	if !open.reachedAt.IsZero() {
		outcome = open.outcome(tracked.seen.shape)
	}
	t.endStates(tracked, open.states(), end)
	open.admission, open.actuation = nil, nil
	t.close(tracked, outcome, end)
}

// ForgetAllBut forgets every pod for which keep is false.
func (t *Tracker) ForgetAllBut(now time.Time, keep func(nodeUID string) bool) {
	for nodeUID := range t.pods {
		if !keep(nodeUID) {
			t.Forget(now, nodeUID)
		}
	}
}

// Suspend freezes every pod until it is next observed: during an outage, no state ends and no resize closes.
func (t *Tracker) Suspend(now time.Time) {
	for _, tracked := range t.pods {
		if tracked.outageStart.IsZero() {
			t.advance(now, tracked)
			tracked.outageStart = now
		}
	}
}

// advance does what time alone brings about.
func (t *Tracker) advance(now time.Time, tracked *trackedPod) {
	suspended := !tracked.outageStart.IsZero()
	if since := tracked.gapSince; !suspended && !since.IsZero() && now.Sub(since) >= checkpointGapTime {
		t.open(since, tracked, tracked.seen.shape.inForce())
		tracked.open.update(since, &tracked.seen)
	}
	open := tracked.open
	if open == nil {
		return
	}
	now = open.at(now)
	if !suspended {
		t.endStates(tracked, open.update(now, &tracked.seen), now)
	}
	switch settling := !open.agreedAt.IsZero(); {
	case settling && !suspended && now.Sub(open.agreedAt) >= settleTime:
		t.close(tracked, open.outcome(tracked.seen.shape), open.agreedAt)
	case !settling && !suspended && !open.stuck && now.Sub(open.start) >= t.stuckAfter:
		open.stuck = true
		t.emit(snapshot.ResizeStuck{Pod: tracked.seen.ref, Workload: tracked.seen.status.WorkloadOrZero(), Resize: open.view(), At: open.start.Add(t.stuckAfter)})
	}
}

func (t *Tracker) endStates(tracked *trackedPod, states []snapshot.ResizeState, end time.Time) {
	for _, state := range states {
		t.emit(snapshot.ResizeStateEnded{Pod: tracked.seen.ref, Workload: tracked.seen.status.WorkloadOrZero(), Trace: tracked.open.trace, State: state, End: end})
	}
}

func (t *Tracker) close(tracked *trackedPod, outcome snapshot.Outcome, end time.Time) {
	closed := snapshot.ResizeClosed{Pod: tracked.seen.ref, Workload: tracked.seen.status.WorkloadOrZero(), Resize: tracked.open.view(), Outcome: outcome, End: end, SpecChanges: tracked.open.specChanges}
	if status := tracked.seen.status; status != nil {
		closed.AskedBy, closed.AskedAt = status.ResizeAskedBy, status.ResizeAskedAt
	}
	if outcome == snapshot.Completed {
		closed.Restarted = tracked.seen.restartedBy(&closed)
	}
	tracked.open = nil
	tracked.lastResizeRequest = cmp.Or(tracked.askedAt(), tracked.lastResizeRequest)
	t.totals = withOutcome(t.totals, &closed)
	t.emit(closed)
}

// Resize returns a pod's open resize, or nil.
func (t *Tracker) Resize(nodeUID string) *snapshot.Resize {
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
		if !tracked.outageStart.IsZero() {
			continue
		}
		next = polldata.Earliest(next, polldata.After(tracked.gapSince, checkpointGapTime))
		open := tracked.open
		if open == nil {
			continue
		}
		next = polldata.Earliest(next, polldata.After(open.agreedAt, settleTime))
		if !open.stuck && open.agreedAt.IsZero() {
			next = polldata.Earliest(next, open.start.Add(t.stuckAfter))
		}
		for _, held := range []*heldState{open.admission, open.actuation} {
			if held != nil {
				next = polldata.Earliest(next, polldata.After(held.silentSince, polldata.RestartGrace))
			}
		}
	}
	return next
}

// resizeTrace is the same for a request whenever it is seen, so that a restart of the exporter continues the trace.
func resizeTrace(uid string, askedAt time.Time) snapshot.SpanRef {
	return polldata.SpanRef(sha256.Sum256(fmt.Appendf(nil, "%s/%d", uid, askedAt.Unix())))
}
