package resize

import (
	"cmp"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func isEnding(pod *snapshot.Pod) bool {
	return pod.Status.Finished() || (pod.Status != nil && pod.Status.Deleting)
}

// endOf says what ended a pod that is ending, or has gone.
func endOf(pod *snapshot.Pod) snapshot.EndedBy {
	switch status := pod.Status; {
	case status.Disruption != nil:
		return status.Disruption.Kind
	case status.Finished() && !status.Deleting:
		return snapshot.PodFinished
	default:
		return snapshot.PodDeleted
	}
}

func (t *Tracker) endStates(tracked *trackedPod, states []snapshot.ResizeState, end time.Time) {
	for _, state := range states {
		t.emit(snapshot.ResizeStateEnded{Pod: tracked.seen.ref, Workload: tracked.workload(), Trace: tracked.open.Trace, State: state, End: end})
	}
}

// close closes a resize, whether or not it has settled. It is abandoned unless it had reached its size.
func (t *Tracker) close(now time.Time, tracked *trackedPod, endedBy snapshot.EndedBy) {
	open := tracked.open
	closed := snapshot.ResizeClosed{WasStuck: open.WasStuck, SpecChanges: open.SpecChanges}
	closed.ClosedResize = snapshot.ClosedResize{
		Pod:      tracked.seen.ref,
		Workload: tracked.workload(),
		Start:    open.Start,
		End:      cmp.Or(open.AgreedAt, open.at(now)),
		Undated:  open.Undated,
		Outcome:  open.outcome(tracked.seen.shape),
		Ending:   open.Ending,
		Changes:  open.Changes,
		Trace:    open.Trace,
	}
	if status := tracked.seen.status; status != nil {
		closed.AskedBy = status.ResizeAskedBy
		closed.AskedAt = status.ResizeAskedAt
	}
	if open.ReachedAt.IsZero() {
		closed.Outcome = snapshot.Abandoned
		closed.EndedBy = endedBy
	}
	if closed.Outcome == snapshot.Completed {
		closed.Restarted = open.Restarted
	}
	if tracked.isSuspended() && !open.isSettling() {
		closed.EndUnseen = true
	}
	t.endStates(tracked, open.states(), closed.End)
	tracked.open = nil
	tracked.lastResizeRequest = cmp.Or(tracked.askedAt(), tracked.lastResizeRequest)
	t.totals = withOutcome(t.totals, &closed)
	t.emit(closed)
}
