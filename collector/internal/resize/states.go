package resize

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// heldState is a state that an open resize is in.
type heldState struct {
	snapshot.ResizeState
	// silentSince is when the kubelet stopped reporting the state.
	silentSince time.Time
	// sawAllocationGap means that the closing of that gap is enough to end a refusal.
	sawAllocationGap bool
}

func (h *heldState) isBlocked() bool { return h != nil && h.Name.IsBlocked() }

// holdThroughSilence returns the state for as long as a restart of the kubelet could explain its silence, and then nil.
func (h *heldState) holdThroughSilence(now time.Time) *snapshot.ResizeState {
	h.silentSince = cmp.Or(h.silentSince, now)
	if now.Sub(h.silentSince) >= polldata.RestartGrace {
		return nil
	}
	return &h.ResizeState
}

// updateStates moves the states on, and returns those that ended.
func (r *resize) updateStates(now time.Time, seen *observation) (ended []snapshot.ResizeState) {
	gaps := seen.shape.gaps()
	actuation := r.nextActuation(now, seen, gaps)
	admission := r.nextAdmission(now, seen, gaps, actuation != nil)
	r.admission, ended = r.move(now, r.admission, admission, ended)
	r.actuation, ended = r.move(now, r.actuation, actuation, ended)
	if r.admission.isBlocked() && gaps.allocation {
		r.admission.sawAllocationGap = true
	}
	return ended
}

// nextActuation returns in_progress, error or nil.
func (r *resize) nextActuation(now time.Time, seen *observation, gaps gaps) *snapshot.ResizeState {
	reported := snapshot.FindState(seen.reported, snapshot.InProgress, snapshot.Error)
	if reported != nil && reported.Name == snapshot.Error {
		return reported
	}
	if r.actuation.isBlocked() && !seen.hasSingleStatus() && (gaps.actuation || gaps.unplaced) {
		if held := r.actuation.holdThroughSilence(now); held != nil {
			return held
		}
	}
	if reported == nil && gaps.actuation {
		return &snapshot.ResizeState{Name: snapshot.InProgress}
	}
	return reported
}

// nextAdmission returns proposed, deferred, infeasible or nil.
func (r *resize) nextAdmission(now time.Time, seen *observation, gaps gaps, isActuating bool) *snapshot.ResizeState {
	if reported := snapshot.FindState(seen.reported, snapshot.Proposed, snapshot.Deferred, snapshot.Infeasible); reported != nil {
		return reported
	}
	if r.admission.isBlocked() && !seen.hasSingleStatus() && (gaps.allocation || (gaps.unplaced && !r.admission.sawAllocationGap)) {
		if held := r.admission.holdThroughSilence(now); held != nil {
			return held
		}
	}
	if gaps.allocation || (gaps.unplaced && !isActuating) {
		return &snapshot.ResizeState{Name: snapshot.Proposed}
	}
	return nil
}

// move replaces a held state by the next, which may be nil, the same state with a new cause, or the held one itself.
func (r *resize) move(now time.Time, held *heldState, next *snapshot.ResizeState, ended []snapshot.ResizeState) (*heldState, []snapshot.ResizeState) {
	if held != nil && next == &held.ResizeState {
		return held, ended
	}
	if held != nil && next != nil && held.Name == next.Name {
		since := held.Since
		held.ResizeState = *next
		held.Since = since
		held.silentSince = time.Time{}
		return held, ended
	}
	if held.isBlocked() {
		r.backdateUntil = time.Time{}
	}
	isBackdated := next != nil && next.Name.IsBlocked() && now.Before(r.backdateUntil)
	if held != nil && !isBackdated {
		ended = append(ended, held.ResizeState)
	}
	if next == nil {
		return nil, ended
	}
	held = &heldState{ResizeState: *next}
	held.Since = now
	if isBackdated {
		held.Since = r.Start
	}
	return held, ended
}

// backdate dates the states of a resize that was just found under way.
func (r *resize) backdate(now time.Time, seen *observation) {
	if r.admission != nil {
		r.admission.Since = r.Start
	}
	if r.actuation == nil || r.actuation.Name != snapshot.InProgress {
		return
	}
	r.actuation.Since = r.Start
	if reported := snapshot.FindState(seen.reported, snapshot.InProgress); reported != nil && reported.Since.After(r.Start) && reported.Since.Before(now) {
		r.actuation.Since = r.at(reported.Since)
	}
}

func (r *resize) heldStates() []*heldState {
	return slices.DeleteFunc([]*heldState{r.admission, r.actuation}, func(held *heldState) bool { return held == nil })
}

func (r *resize) states() []snapshot.ResizeState {
	var states []snapshot.ResizeState
	for _, held := range r.heldStates() {
		states = append(states, held.ResizeState)
	}
	return states
}

func (r *resize) isBlocked() bool { return r.admission.isBlocked() || r.actuation.isBlocked() }
