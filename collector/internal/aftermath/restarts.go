package aftermath

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// leastRestarts keeps a container that fails once or twice from counting.
const leastRestarts = 3

// lastEnd is empty for a container that has never ended.
func lastEnd(container *polldata.Container) polldata.ContainerEnd {
	if len(container.Ends) == 0 {
		return polldata.ContainerEnd{}
	}
	return container.Ends[len(container.Ends)-1]
}

// notePolicyRestarts marks the containers that the open resize restarts, as their resizePolicy asks.
func (p *podHistory) notePolicyRestarts(view *podView) {
	if view.pod.Resize == nil {
		return
	}
	restartAt := view.askedAt()
	if view.isHeldBack() { // it restarts nothing, though it may have been seen before the kubelet said so
		restartAt = time.Time{}
	}
	for _, change := range view.pod.Resize.Changes {
		if container := view.container(change.Container); container != nil && resize.RestartsFor(container, change.Old, change.New) {
			p.part(container.Name).PolicyRestartAt = restartAt
		}
	}
}

// isPolicyRestart reports whether a run was under way when a resize that restarts it was asked for.
func (p *part) isPolicyRestart(end polldata.ContainerEnd) bool {
	return end.StartedAt.Before(p.PolicyRestartAt) && !end.FinishedAt.Before(p.PolicyRestartAt)
}

// noteRestarts dates new restarts by the container's last end. Where some may be much older than that, it takes one.
func (p *part) noteRestarts(view *podView, container *polldata.Container, missedAResize bool) {
	added := min(container.RestartCount-p.RestartCount, maxTimes)
	if !p.hasStatus || missedAResize {
		added = min(added, 1)
	}
	p.RestartCount = container.RestartCount
	p.hasStatus = true

	end := lastEnd(container)
	if end.WasOOMKilled || end.FinishedAt.IsZero() { // kills have a rule of their own, which knows the node's
		return
	}
	if p.isPolicyRestart(end) {
		added--
	}
	for range added {
		p.Restarts = withTime(p.Restarts, polldata.Earliest(end.FinishedAt, view.latestTime()))
	}
}

// judgeRestarts blames a lower limit for the restarts of a container that had none in its last hour at the baseline.
func (p *podHistory) judgeRestarts(view *podView, w *watch) {
	for _, part := range p.partsUnder(w.Container) {
		blamed := w.timesBelowBaseline(part.Name, part.Restarts, func(before records.Before) bool { return !before.HadRestarted })
		if len(blamed) < leastRestarts || view.pod.Status.Finished() {
			w.endHarm(view.now, snapshot.KindRestartingAfterResize, part.Name)
		} else if !w.holdTimes(view.now, snapshot.KindRestartingAfterResize, part.Name, blamed) {
			part.Restarts = nil
		}
	}
}
