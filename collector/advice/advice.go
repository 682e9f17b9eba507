// Package advice is the stage of a poll that says how a blocked resize could go through. It is pure.
package advice

import (
	"reflect"

	"github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Add gives each blocked resize of a state its advice, where something is known that would help.
func Add(state *snapshot.State) {
	var n *Node
	for i := range state.Pods {
		pod := &state.Pods[i]
		if !pod.Resize.IsBlocked() || !canResize(pod) {
			continue
		}
		if n == nil {
			n = NewNode(state)
		}
		if advice := advise(n, pod); !reflect.ValueOf(*advice).IsZero() {
			pod.Resize.Advice = advice
		}
	}
}

func canResize(pod *snapshot.Pod) bool {
	return pod.Requests != nil && pod.Status != nil && !pod.Status.Deleting && pod.Status.Workload.Type != snapshot.WorkloadStaticPod
}

func advise(n *Node, pod *snapshot.Pod) *snapshot.ResizeAdvice {
	advice := &snapshot.ResizeAdvice{AskedByVPA: pod.Status.IsResizedByVPA()}
	room := n.roomFor(pod)
	deferred, failing := pod.Resize.State(snapshot.Deferred), pod.Resize.State(snapshot.Error)
	memoryInUse := failing != nil && failing.Cause == snapshot.CauseMemoryInUse
	refused := pod.Resize.State(snapshot.Infeasible) != nil || (deferred != nil && deferred.Cause == snapshot.CauseOther)
	if deferred != nil && !refused {
		room.describe(advice)
	}
	if !refused && !memoryInUse && (len(advice.Headroom) == 0 || advice.Outlook == snapshot.RoomNow) {
		return advice
	}
	spec := newSpec(pod, n.state)
	most := room.forLine()
	if memoryInUse {
		advice.InUse = heldLimits(spec)
		most = room.forReturn()
	}
	if spec.unblock(most, refused, memoryInUse) {
		spec.writeLine(advice)
		advice.RoomUnknown = memoryInUse && !spec.fits(room.forLine())
	}
	return advice
}

const maxHeldLimits = 3

// heldLimits follows the kubelet, which compares each lowered limit with what is in use, and then the pod's total.
func heldLimits(s *spec) (held []snapshot.HeldLimit) {
	add := func(container string, limit snapshot.Amount, cgroup *snapshot.Cgroup) {
		if cgroup != nil && cgroup.Memory != nil && limit.IsSet() && cgroup.Memory.Total >= int64(limit) && len(held) < maxHeldLimits {
			held = append(held, snapshot.HeldLimit{Container: container, Limit: int64(limit), Use: *cgroup.Memory})
		}
	}
	for _, part := range s.containers {
		if limit := part.desired[snapshot.MemoryLimit]; part.lowers(snapshot.MemoryLimit, limit) {
			add(part.name(), limit, part.container.Cgroup)
		}
	}
	if len(held) == 0 {
		add("", resize.PodMemoryLimit(s.desired), s.pod.Cgroup)
	}
	return held
}
