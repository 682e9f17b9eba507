package resize

import (
	"slices"
	"time"

	kubeletresize "github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const maxPreempted = 64

// notePreemption takes a pod that is ending. If the scheduler preempted it, each deferred resize for which the
// scheduler may have done so remembers it.
func (t *Tracker) notePreemption(node *snapshot.State, victim *snapshot.Pod) {
	disruption := victim.Status.Disruption
	if disruption == nil || !disruption.ByScheduler {
		return
	}
	// The order of a watch's updates is exact, where the scheduler's clock is another than ours and has whole seconds.
	known := t.pods[victim.NodeUID]
	isJustSeen := known != nil && !known.isSuspended()

	for _, tracked := range t.pods {
		open, status := tracked.open, tracked.seen.status
		if open == nil || tracked.isSuspended() || open.admission.Name != snapshot.Deferred {
			continue
		}
		if !isJustSeen && disruption.At.Before(open.admission.Since.Truncate(time.Second)) {
			continue
		}
		if victim.Status.Priority >= status.Priority || !kubeletresize.SchedulerPreempts(node, &snapshot.Pod{PodRef: tracked.seen.ref, Status: status}) {
			continue
		}
		if preempted := open.Ending.Preempted; len(preempted) < maxPreempted && !slices.Contains(preempted, victim.PodRef) {
			open.Ending.Preempted = append(slices.Clip(preempted), victim.PodRef) // the records share the old list
		}
	}
}
