// Package aftermath is the stage of a poll that remembers closed resizes, and sees what they did afterwards.
//
// It does no I/O and reads no clock.
package aftermath

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	maxRemembered = 256
	rememberedFor = 24 * time.Hour
	// watchedFor is how long after a resize its harm is looked for, and its previous size is shown.
	watchedFor = time.Hour
	// maxConsequences bounds what is kept of one resize.
	maxConsequences = 16
)

// History follows the node's resizes from their end on.
type History struct {
	emit func(snapshot.Event)
	// closed is oldest first. It has every resize that ended after since.
	closed []*snapshot.ClosedResize
	since  time.Time
	// published is closed as a snapshot has it, and nil once that has changed.
	published []snapshot.ClosedResize
	pods      map[snapshot.PodRef]*podHistory
	deadline  time.Time
}

// NewHistory returns a History that hands its events to emit.
func NewHistory(now time.Time, emit func(snapshot.Event)) *History {
	return &History{emit: emit, since: now, pods: map[snapshot.PodRef]*podHistory{}}
}

// Deadline returns when Update must next be called even if nothing changes, or zero.
func (h *History) Deadline() time.Time { return h.deadline }

// Update takes one poll with its events, and adds the harms that hold and each pod's past to its state.
func (h *History) Update(in *polldata.Inputs, joined *polldata.Joined, events []snapshot.Event) {
	state := joined.State
	for i := range state.Pods {
		if pod := &state.Pods[i]; hasAnythingToFollow(in, pod) {
			h.historyOf(pod.PodRef).nodeUID = pod.NodeUID
		}
	}
	closing := map[snapshot.PodRef][]*snapshot.ResizeClosed{}
	for _, event := range events {
		if closed, isClosed := event.(snapshot.ResizeClosed); isClosed {
			h.historyOf(closed.Pod)
			closing[closed.Pod] = append(closing[closed.Pod], &closed)
		}
	}
	h.deadline = time.Time{}
	for ref, past := range h.pods {
		pod := state.Pod(ref)
		if pod == nil {
			pod = finishedPod(in, past.nodeUID)
		}
		if pod != nil && in.HasFreshStatus() {
			past.observe(in, pod)
		}
		for _, closed := range closing[ref] {
			past.close(closed, h.remember(closed))
		}
		if pod == nil {
			if in.Pods.Fresh {
				delete(h.pods, ref)
			}
			continue
		}
		if in.HasFreshStatus() {
			past.noteOpenResize(in.Now, pod)
		}
		joined.Harms = append(joined.Harms, past.harms(in.Now, pod)...)
		joined.Harms = append(joined.Harms, past.staleVariables(pod, in.SourcePod(pod.NodeUID))...)
		h.deadline = polldata.Earliest(h.deadline, past.deadline(in.Now))
		if !pod.Status.Finished() {
			past.describe(in.Now, pod)
		}
	}
	slices.SortStableFunc(joined.Harms, func(a, b polldata.Harm) int { return a.Pod.Compare(b.Pod.PodRef) })
	h.forgetOld(in.Now)
}

func hasAnythingToFollow(in *polldata.Inputs, pod *snapshot.Pod) bool {
	source := in.SourcePod(pod.NodeUID)
	for i := 0; source != nil && i < len(source.Containers); i++ {
		if source.Containers[i].LimitVariables != nil || !source.Containers[i].LastOOMKill.IsZero() {
			return true
		}
	}
	return pod.Resize != nil
}

func (h *History) historyOf(ref snapshot.PodRef) *podHistory {
	if h.pods[ref] == nil {
		h.pods[ref] = &podHistory{parts: map[string]*part{}}
	}
	return h.pods[ref]
}

// finishedPod returns a pod that has ended and is not deleted yet, or nil. A kill can be what ended it.
func finishedPod(in *polldata.Inputs, nodeUID string) *snapshot.Pod {
	pod := in.SourcePod(nodeUID)
	if pod == nil || pod.Status == nil {
		return nil
	}
	return new(pod.Publish())
}

func (h *History) remember(closed *snapshot.ResizeClosed) *snapshot.ClosedResize {
	resize := &snapshot.ClosedResize{
		Pod: closed.Pod, Workload: closed.Workload, Start: closed.Resize.Start, End: closed.End, Undated: closed.Resize.Undated, Outcome: closed.Outcome,
		AskedBy: closed.AskedBy, Changes: closed.Resize.Changes, Restarted: closed.Restarted, Trace: closed.Resize.Trace,
	}
	at, _ := slices.BinarySearchFunc(h.closed, resize, func(a, b *snapshot.ClosedResize) int { return cmp.Or(a.End.Compare(b.End), a.Pod.Compare(b.Pod), -1) })
	h.closed, h.published = slices.Insert(h.closed, at, resize), nil
	return resize
}

func (h *History) forgetOld(now time.Time) {
	for len(h.closed) > maxRemembered || (len(h.closed) > 0 && now.Sub(h.closed[0].End) >= rememberedFor) {
		if h.closed[0].End.After(h.since) {
			h.since = h.closed[0].End
		}
		h.closed, h.published = slices.Delete(h.closed, 0, 1), nil
	}
	if len(h.closed) > 0 {
		h.deadline = polldata.Earliest(h.deadline, h.closed[0].End.Add(rememberedFor))
	}
}

// Shrunk has the node-side UIDs of the pods whose cgroup counters the next poll must read.
func (h *History) Shrunk() map[string]bool {
	shrunk := map[string]bool{}
	for _, past := range h.pods {
		if past.needsCounters() {
			shrunk[past.nodeUID] = true
		}
	}
	return shrunk
}

// AddResizes gives a state the closed resizes, once each has the confirmed findings that it led to.
func (h *History) AddResizes(now time.Time, joined *polldata.Joined) {
	state := joined.State
	for i := 0; joined.Harms != nil && i < len(state.Findings); i++ {
		finding := &state.Findings[i]
		if !finding.Confirmed || finding.Trace == (snapshot.SpanRef{}) {
			continue
		}
		if at := slices.IndexFunc(joined.Harms, func(harm polldata.Harm) bool { return harm.Resize.Trace == finding.Trace }); at >= 0 {
			h.addConsequence(now, joined.Harms[at].Resize, finding)
		}
	}
	for i := len(h.closed) - 1; len(h.published) < len(h.closed); i-- {
		h.published = append(h.published, *h.closed[i])
	}
	state.RecentResizes, state.RecentSince = h.published, h.since
}

func (h *History) addConsequence(now time.Time, resize *snapshot.ClosedResize, finding *snapshot.Finding) {
	isKnown := slices.ContainsFunc(resize.Aftermath, func(known snapshot.Consequence) bool { return known.FindingID == finding.ID })
	if isKnown || len(resize.Aftermath) == maxConsequences {
		return
	}
	consequence := snapshot.Consequence{
		FindingID: finding.ID, Kind: finding.Kind, Severity: finding.Severity, Container: finding.Container, Title: finding.Title, At: cmp.Or(finding.Since, now),
	}
	resize.Aftermath, h.published = append(slices.Clip(resize.Aftermath), consequence), nil // published snapshots share the old list
	h.emit(snapshot.ResizeAftermath{Resize: *resize, Finding: *finding, At: now})
}
