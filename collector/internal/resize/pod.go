package resize

import (
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// observation is the last that was seen of a pod.
type observation struct {
	ref snapshot.PodRef
	// status is nil where only the checkpoints tell of the pod.
	status   *snapshot.PodStatus
	shape    shape
	reported []snapshot.ResizeState
}

// hasSingleStatus is true for a report from before 1.33. One field holds that, so any value replaces any other.
func (o *observation) hasSingleStatus() bool {
	return len(o.reported) == 1 && o.reported[0].Since.IsZero()
}

// reportsAResize reports whether the kubelet's word alone shows a resize. Plain progress on a pod with a memory-backed
// volume does not: the kubelet resizes such a volume by itself when a restart changes the node's allocatable memory.
func (o *observation) reportsAResize() bool {
	if len(o.reported) == 1 && o.reported[0].Name == snapshot.InProgress {
		return !slices.ContainsFunc(o.shape, func(part sizes.Part) bool { return part.Volume != "" })
	}
	return len(o.reported) > 0
}

// isUnderWay reports whether a pod seen for the first time has a resize that the kubelet does not report.
// An NRI plugin can make the status differ from the spec for good, so that alone counts only for an unanswered spec.
func (o *observation) isUnderWay() bool {
	gaps, status := o.shape.gaps(), o.status
	if gaps.allocation {
		return true
	}
	if !gaps.any() || status.Generation == 1 {
		return false
	}
	isAnswered := status.ObservedGeneration > 0 && status.ObservedGeneration >= status.Generation
	return gaps.beyondStatus || !isAnswered
}

type trackedPod struct {
	seen observation
	open *resize
	// isRestored is set until a pod from an earlier exporter's records is seen. Those have little of its status and shape.
	isRestored bool
	// outageStart is set from the start of an outage until the pod is seen again.
	outageStart time.Time
	// gapSince is when the checkpoints began to differ, for a pod without status.
	gapSince time.Time
	// lastResizeRequest is when the previous resize was requested. A new resize needs a later time.
	lastResizeRequest time.Time
}

func (p *trackedPod) isSuspended() bool { return !p.outageStart.IsZero() }

func (p *trackedPod) workload() snapshot.Workload { return p.seen.status.WorkloadOrZero() }

// askedAt returns when the API server says that the present resize was asked for, or zero.
func (p *trackedPod) askedAt() time.Time {
	if p.seen.status == nil || p.seen.status.ResizeAskedAt.Unix() <= p.lastResizeRequest.Unix() {
		return time.Time{}
	}
	return p.seen.status.ResizeAskedAt
}
