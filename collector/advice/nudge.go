package advice

import (
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const nudgeBytes = 1 << 20

// Nudge returns a line that raises a container's memory limit by 1Mi, or nil if there is no safe one. A limit that is
// raised while its container is down does not reach the pod's cgroup, and any later resize of its memory while it runs does.
func Nudge(state *snapshot.State, pod *snapshot.Pod, container string) *snapshot.ResizeAdvice {
	if !canResize(pod) {
		return nil
	}
	s := newSpec(pod, state)
	if isBlocked(pod) && !s.undoBlocked() {
		return nil
	}
	s.waivesRatios = true
	for i := range s.parts {
		p := &s.parts[i]
		if (p != s.whole && p.name() != container) || !p.advised[snapshot.MemoryLimit].IsSet() {
			continue
		}
		wasGuaranteed := sizes.IsGuaranteed(p.advised)
		p.advised[snapshot.MemoryLimit] += nudgeBytes
		if wasGuaranteed && pod.Status.QOSClass == sizes.Guaranteed {
			p.advised[snapshot.MemoryRequest] += nudgeBytes
		}
	}
	s.coverContainers(memory)
	if !s.isSafe() || !s.fits(newNode(state).roomFor(pod).forReturn()) {
		return nil
	}
	advice := &snapshot.ResizeAdvice{DropsBlocked: isBlocked(pod)}
	s.writeLine(advice)
	return advice
}
