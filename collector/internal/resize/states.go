package resize

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// heldState is a state that an open resize is in. One with no name is none.
type heldState struct {
	snapshot.ResizeState
	// silentSince is when the kubelet stopped reporting the state.
	silentSince time.Time
	// sawAllocationGap means that the closing of that gap is enough to end a refusal.
	sawAllocationGap bool
}

// mayOutlastSilence reports whether the state is a blocked one, of which a restart of the kubelet could explain the silence.
func (h *heldState) mayOutlastSilence(now time.Time, seen *observation) bool {
	return h.Name.IsBlocked() && !seen.hasSingleStatus() && now.Sub(cmp.Or(h.silentSince, now)) < polldata.RestartGrace
}

// updateStates moves the states on, and returns those that ended.
func (r *resize) updateStates(now time.Time, seen *observation) (ended []snapshot.ResizeState) {
	gaps := seen.shape.gaps()
	actuation := r.nextActuation(now, seen, gaps)
	admission := r.nextAdmission(now, seen, gaps, actuation.Name != "")
	ended = r.move(now, &r.admission, admission, ended)
	ended = r.move(now, &r.actuation, actuation, ended)
	if r.admission.Name.IsBlocked() && gaps.allocation {
		r.admission.sawAllocationGap = true
	}
	return ended
}

// nextActuation returns in_progress, error or none.
func (r *resize) nextActuation(now time.Time, seen *observation, gaps gaps) (next heldState) {
	reported := snapshot.FindState(seen.reported, snapshot.InProgress, snapshot.Error)
	isErrorReported := reported != nil && reported.Name == snapshot.Error
	switch {
	case !isErrorReported && (gaps.actuation || gaps.unplaced) && r.actuation.mayOutlastSilence(now, seen):
		next = r.actuation
		next.silentSince = cmp.Or(next.silentSince, now)
	case reported != nil:
		next.ResizeState = *reported
	case gaps.actuation:
		next.Name = snapshot.InProgress
	}
	return next
}

// nextAdmission returns proposed, deferred, infeasible or none.
func (r *resize) nextAdmission(now time.Time, seen *observation, gaps gaps, isActuating bool) (next heldState) {
	switch reported := snapshot.FindState(seen.reported, snapshot.Proposed, snapshot.Deferred, snapshot.Infeasible); {
	case reported != nil:
		next.ResizeState = *reported
	case (gaps.allocation || (gaps.unplaced && !r.admission.sawAllocationGap)) && r.admission.mayOutlastSilence(now, seen):
		next = r.admission
		next.silentSince = cmp.Or(next.silentSince, now)
	case gaps.allocation || (gaps.unplaced && !isActuating):
		next.Name = snapshot.Proposed
	}
	return next
}

// move replaces a held state by the next, which may be the same state with a new cause.
func (r *resize) move(now time.Time, held *heldState, next heldState, ended []snapshot.ResizeState) []snapshot.ResizeState {
	next.Since = now
	switch {
	case next.Name == held.Name:
		next.Since = held.Since
		next.sawAllocationGap = held.sawAllocationGap
	case held.Name.IsBlocked():
		r.backdateUntil = time.Time{}
		ended = append(ended, held.ResizeState)
	case next.Name.IsBlocked() && now.Before(r.backdateUntil):
		next.Since = r.Start
	case held.Name != "":
		ended = append(ended, held.ResizeState)
	}
	*held = next
	return ended
}

// backdate dates the states of a resize that was just found under way.
func (r *resize) backdate(now time.Time, seen *observation) {
	r.admission.Since = r.Start
	if r.actuation.Name != snapshot.InProgress {
		return
	}
	r.actuation.Since = r.Start
	if reported := snapshot.FindState(seen.reported, snapshot.InProgress); reported != nil && reported.Since.After(r.Start) && reported.Since.Before(now) {
		r.actuation.Since = r.at(reported.Since)
	}
}

func (r *resize) heldStates() []*heldState {
	return slices.DeleteFunc([]*heldState{&r.admission, &r.actuation}, func(held *heldState) bool { return held.Name == "" })
}

func (r *resize) states() []snapshot.ResizeState {
	var states []snapshot.ResizeState
	for _, held := range r.heldStates() {
		states = append(states, held.ResizeState)
	}
	return states
}

func (r *resize) isBlocked() bool {
	return r.admission.Name.IsBlocked() || r.actuation.Name.IsBlocked()
}
