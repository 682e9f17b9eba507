package resize

import (
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// settleTime is how long the stages must agree before a resize closes.
	settleTime = 5 * time.Second
	// applyTime is how long the kubelet may take over a resize that it no longer blocks, before that is stuck again.
	applyTime      = 10 * time.Second
	maxSpecChanges = 32
)

// resize is the state machine of one open resize.
type resize struct {
	records.Progress
	baseline shape
	// admission holds proposed, deferred or infeasible; actuation holds in_progress or error.
	admission, actuation heldState
	// backdateUntil is set for a resize found under way. The kubelet may be restarting just then, so a refusal or
	// an error that it reports soon after is taken to be as old as the resize.
	backdateUntil time.Time
	// unblockedAt is set for applyTime after the kubelet has stopped blocking the resize and begun to apply it.
	unblockedAt time.Time
}

// at places an instant on the resize's own time line, so that a step of the wall clock cannot reorder its spans.
func (r *resize) at(now time.Time) time.Time { return r.Start.Add(max(now.Sub(r.Start), 0)) }

func (r *resize) isSettling() bool { return !r.AgreedAt.IsZero() }

// isMoving reports whether the resize is about to close, and so is not stuck however old it is.
func (r *resize) isMoving() bool { return r.isSettling() || !r.unblockedAt.IsZero() }

// update takes what is seen now, and returns the states that ended.
func (r *resize) update(now time.Time, seen *observation) []snapshot.ResizeState {
	now = r.at(now)
	wasBlocked := r.isBlocked()
	ended := r.updateStates(now, seen)
	r.noteBlockage(now, wasBlocked)
	agrees := r.admission.Name == "" && r.actuation.Name == ""
	r.AgreedAt = polldata.SinceWhen(agrees, r.AgreedAt, now)
	r.ReachedAt = polldata.SinceWhen(agrees || r.isInStatus(seen), r.ReachedAt, now)
	if !agrees {
		r.Ending.EndUnseen = false
	}
	return ended
}

// noteBlockage keeps the last state that blocked the resize, and times what follows it.
func (r *resize) noteBlockage(now time.Time, wasBlocked bool) {
	// Of two, the refusal is of the newer spec.
	for _, held := range []*heldState{&r.actuation, &r.admission} {
		if held.Name.IsBlocked() {
			r.Ending.BlockedBy = snapshot.Blockage{State: held.Name, Cause: held.Cause}
		}
	}
	switch isApplying := r.admission.Name == "" && r.actuation.Name == snapshot.InProgress; {
	case isApplying && wasBlocked:
		r.unblockedAt = now
	case !isApplying || now.Sub(r.unblockedAt) >= applyTime:
		r.unblockedAt = time.Time{}
	}
}

// isInStatus reports whether the pod's status has nothing pending, and the desired size for each part that changed.
func (r *resize) isInStatus(seen *observation) bool {
	if len(seen.reported) > 0 || len(r.Changes) == 0 || r.isBlocked() {
		return false
	}
	find := seen.shape.finder()
	for _, change := range r.Changes {
		if part := find(change.Container, change.Volume); part == nil || !showsDesired(part) {
			return false
		}
	}
	return true
}

// endedBefore reports whether the resize was over when the spec changed to next. Events that come late or in a batch
// hide how long it had been over, so the API server's times for the two requests decide.
func (r *resize) endedBefore(next, last *observation) bool {
	if r.ReachedAt.IsZero() || len(next.shape.changesFrom(last.shape)) == 0 {
		return false
	}
	if r.isBaseline(next.shape.changesFrom(r.baseline)) {
		return true // a size that was reached cannot be reverted
	}
	if next.status == nil || last.status == nil || last.status.ResizeAskedAt.IsZero() {
		return false
	}
	askedAt := r.Start
	if len(r.SpecChanges) > 0 {
		askedAt = r.SpecChanges[len(r.SpecChanges)-1]
	}
	return next.status.ResizeAskedAt.Sub(last.status.ResizeAskedAt) > r.ReachedAt.Sub(askedAt)+settleTime
}

// noteSpec takes a change of the spec, if there is one, as a part of this resize.
func (r *resize) noteSpec(now time.Time, next, before shape) {
	if len(next.changesFrom(before)) == 0 {
		return
	}
	if len(r.SpecChanges) < maxSpecChanges {
		r.SpecChanges = append(slices.Clip(r.SpecChanges), r.at(now))
	}
	r.backdateUntil = time.Time{}
	r.AgreedAt = time.Time{}
	r.ReachedAt = time.Time{}
	r.Ending.EndUnseen = false
	if changes := next.changesFrom(r.baseline); !r.isBaseline(changes) {
		r.Changes = changes
	}
}

// outcome judges a resize that has settled. One in which no new size was seen has no other size to have gone back to,
// unless the kubelet refused a size that only the spec had.
func (r *resize) outcome(settled shape) snapshot.Outcome {
	wasRefused := r.Ending.BlockedBy.State == snapshot.Deferred || r.Ending.BlockedBy.State == snapshot.Infeasible
	hadOtherSize := len(r.Changes) > 0 || (wasRefused && !r.FoundAtStart)
	if hadOtherSize && r.isBaseline(settled.changesFrom(r.baseline)) {
		return snapshot.Reverted
	}
	return snapshot.Completed
}

// isBaseline reports whether the changes from the baseline come to nothing.
func (r *resize) isBaseline(changes []snapshot.SizeChange) bool {
	for _, change := range changes {
		for _, field := range snapshot.Fields() {
			before, after := change.Old[field], change.New[field]
			isRounding := r.FoundAtStart && sizes.RunsAs(field, after, before)
			if before != after && !isRounding {
				return false
			}
		}
	}
	return true
}

// deadline returns when time alone next changes the resize, or zero.
func (r *resize) deadline(stuckAfter time.Duration) time.Time {
	if r.isSettling() {
		return r.AgreedAt.Add(settleTime)
	}
	if r.isMoving() {
		return r.unblockedAt.Add(applyTime)
	}
	var next time.Time
	if !r.WasStuck {
		next = r.Start.Add(stuckAfter)
	}
	for _, held := range r.heldStates() {
		next = polldata.Earliest(next, polldata.After(held.silentSince, polldata.RestartGrace))
	}
	return next
}

func (r *resize) view() snapshot.Resize {
	isStuck := r.WasStuck && !r.isMoving()
	return snapshot.Resize{
		Start:     r.Start,
		Undated:   r.Undated,
		States:    r.states(),
		Stuck:     isStuck,
		Changes:   r.Changes,
		Preempted: r.Ending.Preempted,
		Trace:     r.Trace,
	}
}
