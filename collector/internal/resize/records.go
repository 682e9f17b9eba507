package resize

import (
	"cmp"
	"encoding/hex"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Records returns each pod's size and open resize.
func (t *Tracker) Records() []records.SizedPod {
	var pods []records.SizedPod
	for nodeUID, tracked := range t.pods {
		if tracked.isWorthKeeping() {
			pods = append(pods, tracked.record(nodeUID))
		}
	}
	slices.SortFunc(pods, func(a, b records.SizedPod) int { return cmp.Compare(a.NodeUID, b.NodeUID) })
	return pods
}

// isWorthKeeping leaves out the sizes from which a change is no resize: those of a pod that the kubelet has not taken
// on, and those from the checkpoints alone.
func (p *trackedPod) isWorthKeeping() bool {
	if p.open != nil {
		return true
	}
	return p.seen.status != nil && (p.isRestored || p.seen.shape.isTakenOn())
}

func (p *trackedPod) record(nodeUID string) records.SizedPod {
	record := records.SizedPod{Pod: p.seen.ref, NodeUID: nodeUID, LastAskedAt: p.lastResizeRequest, UnseenSince: p.outageStart}
	settled := p.seen.shape
	if p.open != nil {
		settled = p.open.baseline
		record.Open = p.open.record(&p.seen)
	}
	record.Settled = make([]records.PartSize, len(settled))
	for i := range settled {
		record.Settled[i] = records.PartSize{Container: settled[i].Container, Volume: settled[i].Volume, Size: settled[i].Sizes.Desired}
	}
	return record
}

func (r *resize) record(seen *observation) *records.OpenResize {
	record := &records.OpenResize{Progress: r.Progress}
	if seen.status != nil {
		record.Workload = seen.status.Workload
		record.AskedBy = seen.status.ResizeAskedBy
		record.AskedAt = seen.status.ResizeAskedAt
	}
	for _, part := range seen.shape {
		record.Parts = append(record.Parts, records.PartStages{Container: part.Container, Volume: part.Volume, Sizes: part.Sizes, Running: part.Running})
	}
	for _, held := range r.heldStates() {
		record.States = append(record.States, records.HeldState{State: held.Name, Cause: held.Cause, Since: held.Since, SawAllocationGap: held.sawAllocationGap})
	}
	return record
}

// Restore takes an earlier exporter's records, before the first Update. The time since they were saved is an outage
// like any other: nothing ends in it, and a size that differs afterwards is a resize.
func (t *Tracker) Restore(saved records.Resizes, savedAt, now time.Time) {
	for _, record := range saved.Pods {
		tracked := &trackedPod{
			seen:              observation{ref: record.Pod, shape: restoreSettled(record.Settled)},
			isRestored:        true,
			outageStart:       polldata.Earliest(record.UnseenSince, savedAt, now),
			lastResizeRequest: record.LastAskedAt,
		}
		if !saved.FromCheckpoints {
			tracked.seen.status = &snapshot.PodStatus{}
		}
		if record.Open != nil {
			if !isSound(record.Open, now) {
				continue // it is found anew, as by an exporter with no state
			}
			tracked.restoreOpen(record.Open)
		}
		t.pods[record.NodeUID] = tracked
	}
}

// RestoredPods returns those with an open resize, to show until a source gives the pods. They have no more than that.
func (t *Tracker) RestoredPods() []snapshot.Pod {
	var pods []snapshot.Pod
	for nodeUID, tracked := range t.pods {
		if tracked.open != nil {
			pods = append(pods, snapshot.Pod{PodRef: tracked.seen.ref, NodeUID: nodeUID, Resize: t.openResize(nodeUID)})
		}
	}
	return pods
}

func restoreSettled(parts []records.PartSize) shape {
	settled := make(shape, len(parts))
	for i, part := range parts {
		settled[i] = sizes.Part{Container: part.Container, Volume: part.Volume, Sizes: snapshot.Sizes{Desired: part.Size}}
	}
	return settled
}

func (p *trackedPod) restoreOpen(record *records.OpenResize) {
	p.open = &resize{Progress: record.Progress, baseline: p.seen.shape}
	if p.seen.status != nil {
		p.seen.status = &snapshot.PodStatus{Workload: record.Workload, ResizeAskedBy: record.AskedBy, ResizeAskedAt: record.AskedAt}
	}
	p.seen.shape = nil
	for _, part := range record.Parts {
		p.seen.shape = append(p.seen.shape, sizes.Part{Container: part.Container, Volume: part.Volume, Sizes: part.Sizes, Running: part.Running})
	}
	for _, state := range record.States {
		held := heldState{ResizeState: snapshot.ResizeState{Name: state.State, Cause: state.Cause, Since: state.Since}, sawAllocationGap: state.SawAllocationGap}
		switch state.State {
		case snapshot.Proposed, snapshot.Deferred, snapshot.Infeasible:
			p.open.admission = held
		case snapshot.InProgress, snapshot.Error:
			p.open.actuation = held
		}
	}
}

// isSound reports whether a resize has a trace, and times that lie between its start and now. A clock that was set back
// can break that, and the resize would then not close until the clock had caught up.
func isSound(record *records.OpenResize, now time.Time) bool {
	times := append([]time.Time{record.Start, cmp.Or(record.ReachedAt, record.Start), cmp.Or(record.AgreedAt, record.Start)}, record.SpecChanges...)
	for _, state := range record.States {
		times = append(times, state.Since)
	}
	isOutside := func(at time.Time) bool { return at.IsZero() || at.Before(record.Start) || at.After(now) }
	return !slices.ContainsFunc(times, isOutside) && isHex(record.Trace.TraceID, 16) && isHex(record.Trace.SpanID, 8)
}

func isHex(text string, bytes int) bool {
	decoded, err := hex.DecodeString(text)
	return err == nil && len(decoded) == bytes
}
