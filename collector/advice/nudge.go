package advice

import (
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Nudge returns a line that raises a container's limit by 1Mi or 10m, or nil if there is no safe one. A limit that is
// raised while its container is down does not reach the pod's cgroup, and any later resize of it while it runs does.
func (n *Node) Nudge(pod *snapshot.Pod, container string, limit snapshot.Field) *snapshot.ResizeAdvice {
	if !canResize(pod) {
		return nil
	}
	s := newSpec(pod, n.state)
	if !s.undoBlocked() {
		return nil
	}
	r, step := memory, snapshot.Amount(1<<20)
	if limit == snapshot.CPULimit {
		r, step = cpu, 10
	}
	s.waivesRatios = true
	for _, p := range s.parts {
		if (p != s.whole && p.name() != container) || !p.advised[limit].IsSet() {
			continue
		}
		wasGuaranteed := sizes.IsGuaranteed(*p.advised)
		p.advised[limit] += step
		if wasGuaranteed && pod.Status.QOSClass == sizes.Guaranteed {
			p.advised[r.Request()] += step
		}
	}
	s.coverContainers(r)
	if !s.isSafe() || !s.fits(n.roomFor(pod).forReturn()) {
		return nil
	}
	advice := &snapshot.ResizeAdvice{DropsBlocked: pod.Resize.IsBlocked()}
	s.writeLine(advice)
	return advice
}
