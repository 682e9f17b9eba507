// Package resize is the fourth stage of a poll. It follows every pod's resizes from opening to outcome.
//
// It does no I/O and reads no clock: each call is given the time.
package resize

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Update takes one poll, and gives each pod of its state the resize that is open.
func (t *Tracker) Update(in *polldata.Inputs, joined *polldata.Joined) {
	for _, update := range joined.PodUpdates {
		t.apply(t.notEarlier(update.Arrival), joined.State, update)
	}
	now := t.notEarlier(in.Now)
	switch {
	case in.HasFreshStatus():
		for i := range joined.FreshPods {
			if pod := &joined.FreshPods[i]; pod.Status != nil {
				t.observeStatus(now, joined.State, pod)
			}
		}
	case in.Pods.Fresh && sizesAreCurrent(in):
		t.observeWithoutStatus(now, joined.FreshPods, in.Contents[polldata.AllocatedFile].Value)
	default:
		t.suspend(now)
	}
	for i := range joined.State.Pods {
		pod := &joined.State.Pods[i]
		pod.Resize = t.openResize(pod.NodeUID)
	}
}

// notEarlier keeps time in order, since an update can arrive while the poll before is still reading.
func (t *Tracker) notEarlier(at time.Time) time.Time {
	if at.After(t.now) {
		t.now = at
	}
	return t.now
}

func (t *Tracker) apply(now time.Time, node *snapshot.State, update polldata.Update[snapshot.Pod]) {
	switch update.Kind {
	case polldata.Failed:
		t.suspend(now)
		return
	case polldata.Deleted:
		gone := update.Items[0]
		t.notePreemption(node, gone)
		t.forget(now, gone.NodeUID, endOf(gone))
	case polldata.Synced:
		t.resync(now, update.Items)
	case polldata.Changed:
		t.observeStatus(now, node, update.Items[0])
	}
	t.lastUpdate = now
}

func (t *Tracker) observeStatus(now time.Time, node *snapshot.State, pod *snapshot.Pod) {
	if isEnding(pod) {
		t.notePreemption(node, pod)
	}
	t.observe(now, pod, pod.Status.Reported)
}

// resync takes a new list, which may hold what a silent watch missed.
func (t *Tracker) resync(now time.Time, pods []*snapshot.Pod) {
	silenceStart := now.Add(-min(now.Sub(t.lastUpdate), polldata.MaxSilence))
	present := make(map[string]bool, len(pods))
	for _, pod := range pods {
		present[pod.NodeUID] = true
		if tracked := t.pods[pod.NodeUID]; tracked != nil && tracked.open == nil && !tracked.isSuspended() {
			tracked.outageStart = silenceStart
		}
		t.observe(now, pod, pod.Status.Reported)
	}
	t.forgetAllBut(now, func(nodeUID string) bool { return present[nodeUID] })
}

// sizesAreCurrent reports whether both files of sizes were just read, or are known not to exist.
func sizesAreCurrent(in *polldata.Inputs) bool {
	isCurrent := func(role polldata.Role) bool {
		return in.Contents[role].Fresh || in.Files.Value[role].State == snapshot.CheckpointAbsent
	}
	return in.Files.Fresh && isCurrent(polldata.AllocatedFile) && isCurrent(polldata.ActuatedFile)
}

func (t *Tracker) observeWithoutStatus(now time.Time, pods []snapshot.Pod, allocated *snapshot.CheckpointContents) {
	observed := map[string]bool{}
	for i := range pods {
		if entry := polldata.Entry(allocated, pods[i].NodeUID); entry != nil {
			observed[pods[i].NodeUID] = true
			t.observe(now, &pods[i], polldata.ReportedByStatus(entry.ResizeStatus))
		}
	}
	t.forgetAllBut(now, func(nodeUID string) bool { return observed[nodeUID] })
}
