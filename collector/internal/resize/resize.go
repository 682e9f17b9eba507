package resize

import (
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// settleTime is how long the stages must agree before a resize closes.
	settleTime     = 5 * time.Second
	maxSpecChanges = 32
)

// resize is the state machine of one open resize.
type resize struct {
	start    time.Time
	trace    snapshot.SpanRef
	baseline shape
	// foundAtStart means that the baseline is what was in force then, which the status rounds.
	foundAtStart bool
	undated      bool
	changes      []snapshot.SizeChange
	specChanges  []time.Time
	// admission holds proposed, deferred or infeasible; actuation holds in_progress or error.
	admission, actuation *heldState
	// backdateUntil is set for a resize found under way. The kubelet may be restarting just then, so a refusal or
	// an error that it reports soon after is taken to be as old as the resize.
	backdateUntil time.Time
	// agreedAt is when the stages began to agree, and zero while they do not.
	agreedAt time.Time
	// reachedAt is when the status first showed the desired size with nothing pending, and zero while it does not.
	// The checkpoints can be ahead of late pod events, so it may be set while agreedAt is not.
	reachedAt time.Time
	stuck     bool
}

type heldState struct {
	snapshot.ResizeState
	// silentSince is when the kubelet stopped reporting the state.
	silentSince time.Time
	// sawAllocationGap means that the closing of that gap is enough to end a refusal.
	sawAllocationGap bool
}

// at places an instant on the resize's own time line, so that a step of the wall clock cannot reorder its spans.
func (r *resize) at(now time.Time) time.Time { return r.start.Add(max(now.Sub(r.start), 0)) }

// update moves the states on, and returns those that ended.
func (r *resize) update(now time.Time, seen *observation) (ended []snapshot.ResizeState) {
	now = r.at(now)
	admission, actuation := seen.report(snapshot.Proposed, snapshot.Deferred, snapshot.Infeasible), seen.report(snapshot.InProgress, snapshot.Error)
	gaps := seen.shape.gaps()
	// Before 1.33 one field holds the report, so any value replaces any other.
	replaced := len(seen.reported) == 1 && seen.reported[0].Since.IsZero()

	if actuation == nil || actuation.Name != snapshot.Error {
		if r.actuation.awaitReport(now, !replaced && (gaps.actuation || gaps.unplaced)) {
			actuation = &r.actuation.ResizeState
		} else if actuation == nil && gaps.actuation {
			actuation = &snapshot.ResizeState{Name: snapshot.InProgress}
		}
	}
	if held := r.admission; admission == nil {
		if held != nil && held.awaitReport(now, !replaced && (gaps.allocation || (gaps.unplaced && !held.sawAllocationGap))) {
			admission = &held.ResizeState
		} else if gaps.allocation || (gaps.unplaced && actuation == nil) {
			admission = &snapshot.ResizeState{Name: snapshot.Proposed}
		}
	}
	r.admission, ended = r.move(now, r.admission, admission, ended)
	r.actuation, ended = r.move(now, r.actuation, actuation, ended)
	if r.admission != nil && r.admission.Name.IsBlocked() {
		r.admission.sawAllocationGap = r.admission.sawAllocationGap || gaps.allocation
	}
	if r.admission != nil || r.actuation != nil {
		r.agreedAt = time.Time{}
	} else if r.agreedAt.IsZero() {
		r.agreedAt = now
	}
	if r.agreedAt.IsZero() && !r.isInStatus(seen) {
		r.reachedAt = time.Time{}
	} else if r.reachedAt.IsZero() {
		r.reachedAt = now
	}
	return ended
}

// isInStatus reports whether the pod's status has nothing pending, and the desired size for each part that changed.
func (r *resize) isInStatus(seen *observation) bool {
	isBlocked := func(state snapshot.ResizeState) bool { return state.Name.IsBlocked() }
	if len(seen.reported) > 0 || len(r.changes) == 0 || slices.ContainsFunc(r.states(), isBlocked) {
		return false
	}
	find := seen.shape.finder()
	return !slices.ContainsFunc(r.changes, func(change snapshot.SizeChange) bool {
		part := find(change.Container, change.Volume)
		return part == nil || !showsDesired(part)
	})
}

// endedBefore reports whether the resize was over when the spec changed to next. Events that come late or in a batch
// hide how long it had been over, so the API server's times for the two requests decide.
func (r *resize) endedBefore(next, last *observation) bool {
	if r.reachedAt.IsZero() || len(next.shape.changesFrom(last.shape)) == 0 {
		return false
	}
	if r.isBaseline(next.shape.changesFrom(r.baseline)) {
		return true // a size that was reached cannot be reverted
	}
	if next.status == nil || last.status == nil || last.status.ResizeAskedAt.IsZero() {
		return false
	}
	askedAt := r.start
	if len(r.specChanges) > 0 {
		askedAt = r.specChanges[len(r.specChanges)-1]
	}
	return next.status.ResizeAskedAt.Sub(last.status.ResizeAskedAt) > r.reachedAt.Sub(askedAt)+settleTime
}

// awaitReport starts the grace of a blocked state that the kubelet has stopped reporting, and reports whether it lasts.
func (h *heldState) awaitReport(now time.Time, gapIsOpen bool) bool {
	if h == nil || !h.Name.IsBlocked() || !gapIsOpen {
		return false
	}
	if h.silentSince.IsZero() {
		h.silentSince = now
	}
	return now.Sub(h.silentSince) < polldata.RestartGrace
}

// move replaces a held state by the next, which may be nil, the same state with a new cause, or the held one itself.
func (r *resize) move(now time.Time, held *heldState, next *snapshot.ResizeState, ended []snapshot.ResizeState) (*heldState, []snapshot.ResizeState) {
	if held != nil && next != nil && held.Name == next.Name {
		if next != &held.ResizeState {
			since := held.Since
			held.ResizeState, held.silentSince = *next, time.Time{}
			held.Since = since
		}
		return held, ended
	}
	if held != nil && held.Name.IsBlocked() {
		r.backdateUntil = time.Time{}
	}
	backdated := next != nil && next.Name.IsBlocked() && now.Before(r.backdateUntil)
	if held != nil && !backdated {
		ended = append(ended, held.ResizeState)
	}
	if next == nil {
		return nil, ended
	}
	held = &heldState{ResizeState: *next}
	held.Since = now
	if backdated {
		held.Since = r.start
	}
	return held, ended
}

// backdate dates the states of a resize that was just found under way.
func (r *resize) backdate(now time.Time, seen *observation) {
	if r.admission != nil {
		r.admission.Since = r.start
	}
	if r.actuation == nil || r.actuation.Name != snapshot.InProgress {
		return
	}
	r.actuation.Since = r.start
	if reported := seen.report(snapshot.InProgress); reported != nil && reported.Since.After(r.start) && reported.Since.Before(now) {
		r.actuation.Since = r.at(reported.Since)
	}
}

func (r *resize) noteSpec(now time.Time, next, before shape) {
	if len(next.changesFrom(before)) == 0 {
		return
	}
	if len(r.specChanges) < maxSpecChanges {
		r.specChanges = append(r.specChanges, r.at(now))
	}
	r.backdateUntil, r.agreedAt, r.reachedAt = time.Time{}, time.Time{}, time.Time{}
	if changes := next.changesFrom(r.baseline); !r.isBaseline(changes) {
		r.changes = changes
	}
}

// outcome judges a resize that has settled. One that was found with its new size already in force has no other
// size to have gone back to.
func (r *resize) outcome(settled shape) snapshot.Outcome {
	alreadyInForce := r.foundAtStart && len(r.changes) == 0
	if r.isBaseline(settled.changesFrom(r.baseline)) && !alreadyInForce {
		return snapshot.Reverted
	}
	return snapshot.Completed
}

// isBaseline reports whether the changes from the baseline come to nothing.
func (r *resize) isBaseline(changes []snapshot.SizeChange) bool {
	return !slices.ContainsFunc(changes, func(change snapshot.SizeChange) bool {
		for _, field := range snapshot.Fields() {
			if before, after := change.Old[field], change.New[field]; before != after && (!r.foundAtStart || !sizes.RunsAs(field, after, before)) {
				return true
			}
		}
		return false
	})
}

func (r *resize) states() []snapshot.ResizeState {
	var states []snapshot.ResizeState
	for _, held := range []*heldState{r.admission, r.actuation} {
		if held != nil {
			states = append(states, held.ResizeState)
		}
	}
	return states
}

func (r *resize) view() snapshot.Resize {
	return snapshot.Resize{Start: r.start, Undated: r.undated, States: r.states(), Stuck: r.stuck, Changes: r.changes, Trace: r.trace}
}
