package findings

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// vpaWait leaves the Vertical Pod Autoscaler the five minutes after which it ends a blocked resize itself, and its next pass.
const vpaWait = 7 * time.Minute

type overdueResize = records.OverdueResize

// findOverdue returns the resizes that should alert, and when the next will, or zero. One that has been in a state for
// too long stays overdue in any state or none, until it closes.
func (n *node) findOverdue(last []overdueResize, alertAfter map[snapshot.StateName]time.Duration) (overdue []overdueResize, deadline time.Time) {
	if n.cannotSeeResizes() {
		return last, time.Time{}
	}
	for i := range n.State.Pods {
		pod := &n.State.Pods[i]
		if pod.Resize == nil {
			continue
		}
		at := slices.IndexFunc(last, func(old overdueResize) bool { return old.Pod == pod.PodRef })
		if at >= 0 && (pod.Resize.Undated || !pod.Resize.Start.After(last[at].Since)) { // else it is the pod's next resize
			overdue = append(overdue, last[at])
			continue
		}
		switch due := n.overdueAt(pod, alertAfter); {
		case due.After(n.Now):
			deadline = polldata.Earliest(deadline, due)
		case !due.IsZero():
			overdue = append(overdue, overdueResize{Pod: pod.PodRef, Workload: pod.Status.WorkloadOrZero(), Since: n.Now})
		}
	}
	return overdue, deadline
}

func (n *node) cannotSeeResizes() bool {
	source := snapshot.SourcePods
	if !n.WatchesPods {
		source = snapshot.SourceCheckpoints
	}
	return n.IsDown(source, "") || n.isAwaited(source)
}

// overdueAt returns when one of a resize's present states will have lasted too long, or zero if it has none.
func (n *node) overdueAt(pod *snapshot.Pod, alertAfter map[snapshot.StateName]time.Duration) (due time.Time) {
	if len(pod.Resize.Killed) > 0 { // it is killed at the limit that the resize would raise, which cannot wait
		return n.Now
	}
	for _, state := range pod.Resize.States {
		wait, alerts := alertAfter[state.Name]
		if !alerts {
			continue
		}
		if pod.Status.IsResizedByVPA() {
			wait = max(wait, vpaWait)
		}
		since := cmp.Or(state.Since, pod.Resize.Start)
		due = polldata.Earliest(due, since.Add(wait))
	}
	return due
}
