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

// closeNow closes a resize without waiting for it to settle. It is abandoned unless it had reached its size.
func (t *Tracker) closeNow(now time.Time, tracked *trackedPod, endedBy snapshot.EndedBy) {
	open := tracked.open
	outcome := snapshot.Abandoned
	if open.ReachedAt.IsZero() {
		open.Ending.EndedBy = endedBy
	} else {
		outcome = open.outcome(tracked.seen.shape)
	}
	if tracked.isSuspended() && !open.isSettling() {
		open.Ending.EndUnseen = true
	}
	end := cmp.Or(open.AgreedAt, open.at(now))
	t.endStates(tracked, open.states(), end)
	t.close(tracked, outcome, end)
}

func (t *Tracker) endStates(tracked *trackedPod, states []snapshot.ResizeState, end time.Time) {
	for _, state := range states {
		t.emit(snapshot.ResizeStateEnded{Pod: tracked.seen.ref, Workload: tracked.workload(), Trace: tracked.open.Trace, State: state, End: end})
	}
}

func (t *Tracker) close(tracked *trackedPod, outcome snapshot.Outcome, end time.Time) {
	open := tracked.open
	closed := snapshot.ResizeClosed{WasStuck: open.WasStuck, SpecChanges: open.SpecChanges}
	closed.ClosedResize = snapshot.ClosedResize{
		Pod:      tracked.seen.ref,
		Workload: tracked.workload(),
		Start:    open.Start,
		End:      end,
		Undated:  open.Undated,
		Outcome:  outcome,
		Ending:   open.Ending,
		Changes:  open.Changes,
		Trace:    open.Trace,
	}
	if status := tracked.seen.status; status != nil {
		closed.AskedBy = status.ResizeAskedBy
		closed.AskedAt = status.ResizeAskedAt
	}
	if outcome == snapshot.Completed {
		closed.Restarted = open.Restarted
	}
	tracked.open = nil
	tracked.lastResizeRequest = cmp.Or(tracked.askedAt(), tracked.lastResizeRequest)
	t.totals = withOutcome(t.totals, &closed)
	t.emit(closed)
}
