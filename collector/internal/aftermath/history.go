// Package aftermath is the stage of a poll that remembers closed resizes, and sees what they did afterwards.
// A size that a resize has lowered is watched against its baseline, and each kind of harm has a file with its rule.
// It does no I/O and reads no clock.
package aftermath

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// watchedFor is how long a size counts for the baseline, and how long harm freezes that.
const watchedFor = time.Hour

// History follows the node's resizes from their end on.
type History struct {
	emit      func(snapshot.Event)
	closed    closedList
	pods      map[snapshot.PodRef]*podHistory
	evictions []records.Eviction
	// outageSince is set while nobody has fresh pod status. outageEndedAt is when that last came back.
	outageSince, outageEndedAt time.Time
	deadline                   time.Time
}

// NewHistory returns a History that hands its events to emit.
func NewHistory(now time.Time, emit func(snapshot.Event)) *History {
	return &History{emit: emit, closed: closedList{since: now}, pods: map[snapshot.PodRef]*podHistory{}}
}

// Deadline returns when Update must next be called even if nothing changes, or zero.
func (h *History) Deadline() time.Time { return h.deadline }

// Update takes one poll with its events. It gives the state's pods their past, and adds the harms that hold.
func (h *History) Update(in *polldata.Inputs, joined *polldata.Joined, events []snapshot.Event) {
	h.followNewPods(in, joined.State)
	h.trackOutage(in)
	closing := h.rememberClosed(events)
	evicted := evictedPods(in)
	h.deadline = time.Time{}
	for ref, past := range h.pods {
		view := viewOf(in, joined.State, ref, past.nodeUID)
		if view != nil && in.HasFreshStatus() {
			past.observe(view)
		}
		for _, closed := range closing[ref] {
			past.close(closed)
		}
		if source := evicted[ref]; source != nil {
			h.judgeEviction(in.Now, past, source)
		}
		if view != nil {
			h.updatePod(in, joined, past, view)
		} else if in.Pods.Fresh {
			delete(h.pods, ref)
		}
	}
	joined.Harms = append(joined.Harms, h.holdEvictions(in.Now)...)
	slices.SortStableFunc(joined.Harms, func(a, b polldata.Harm) int { return a.Pod.Compare(b.Pod.PodRef) })
	h.closed.forgetOld(in.Now)
	h.deadline = polldata.Earliest(h.deadline, h.closed.deadline())
	h.closed.publish(joined.State)
}

// updatePod judges a pod that exists. Without fresh status, its harms stay as they were.
func (h *History) updatePod(in *polldata.Inputs, joined *polldata.Joined, past *podHistory, view *podView) {
	if in.HasFreshStatus() {
		past.noteOpenResize(view)
		past.judge(view)
		joined.Harms = append(joined.Harms, past.staleVariables(view)...)
		h.noteBlindSpots(past, view)
		joined.LacksPressure = joined.LacksPressure || past.lacksPressure(view)
	}
	joined.Harms = append(joined.Harms, past.harms(view.pod)...)
	h.deadline = polldata.Earliest(h.deadline, past.deadline(in.Now))
	past.describe(view)
}

func (h *History) followNewPods(in *polldata.Inputs, state *snapshot.State) {
	for i := range state.Pods {
		pod := &state.Pods[i]
		if pod.Resize != nil || mattersToALaterResize(in.Now, in.SourcePod(pod.NodeUID)) {
			h.historyOf(pod.PodRef).nodeUID = pod.NodeUID
		}
	}
}

// mattersToALaterResize reports whether a pod shows something now that it may no longer show after a resize.
func mattersToALaterResize(now time.Time, pod *polldata.Pod) bool {
	if pod == nil {
		return false
	}
	for i := range pod.Containers {
		container := &pod.Containers[i]
		if container.LimitVariables != nil || container.IsBoosted || now.Sub(lastEnd(container).FinishedAt) < watchedFor {
			return true
		}
	}
	return false
}

func (h *History) historyOf(ref snapshot.PodRef) *podHistory {
	if h.pods[ref] == nil {
		h.pods[ref] = &podHistory{parts: map[string]*part{}}
	}
	return h.pods[ref]
}

// trackOutage leaves the time without pod status out of the hour that must pass with no harm.
func (h *History) trackOutage(in *polldata.Inputs) {
	if !in.HasFreshStatus() {
		h.outageSince = cmp.Or(h.outageSince, in.Now)
		return
	}
	if h.outageSince.IsZero() {
		return
	}
	for _, past := range h.pods {
		h.markWatches(past, h.outageSince, snapshot.BlindOutage)
		past.resume(h.outageSince, in.Now)
	}
	h.outageSince = time.Time{}
	h.outageEndedAt = in.Now
}

// rememberClosed lists the resizes that closed in this poll, and returns them by pod.
func (h *History) rememberClosed(events []snapshot.Event) map[snapshot.PodRef][]*snapshot.ResizeClosed {
	closing := map[snapshot.PodRef][]*snapshot.ResizeClosed{}
	var resizes []snapshot.ClosedResize
	for _, event := range events {
		closed, isClosed := event.(snapshot.ResizeClosed)
		if !isClosed {
			continue
		}
		h.historyOf(closed.Pod)
		closing[closed.Pod] = append(closing[closed.Pod], &closed)
		resize := closed.ClosedResize
		if closed.Outcome == snapshot.Completed && !closed.End.After(h.outageEndedAt) {
			resize.BlindSpots = []snapshot.BlindSpot{snapshot.BlindOutage}
		}
		resizes = append(resizes, resize)
	}
	h.closed.add(resizes)
	return closing
}

// Watched says, by node-side UID, which of a pod's cgroup counters the next poll must read.
func (h *History) Watched() map[string]polldata.Resources {
	watched := map[string]polldata.Resources{}
	for _, past := range h.pods {
		if resources := past.watched(); resources.CPU || resources.Memory {
			watched[past.nodeUID] = resources
		}
	}
	return watched
}

// AddResizes gives the state's closed resizes the confirmed findings that they led to.
func (h *History) AddResizes(now time.Time, joined *polldata.Joined) {
	for i := range joined.State.Findings {
		finding := &joined.State.Findings[i]
		if !finding.Confirmed || finding.Trace == (snapshot.SpanRef{}) {
			continue
		}
		if resize := h.closed.addConsequence(now, finding); resize != nil {
			h.emit(snapshot.ResizeAftermath{Resize: *resize, Finding: *finding, At: now})
		}
	}
	h.closed.publish(joined.State)
}
