package resize

import (
	"fmt"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/kubelet/room"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// ledger is a node's requests, with what is left of CPU and of memory. That is negative where too much is requested.
type ledger struct {
	*room.Node
	left map[string]int64
}

// freeFor returns how far a pod's request could grow. The kubelet counts the pod itself by its spec.
func (l ledger) freeFor(pod *snapshot.Pod, resource string) int64 {
	return l.left[resource] + l.ForKubelet(pod, resource) - pod.Counted(resource)
}

// checkRoom follows pkg/kubelet/lifecycle/predicate.go, which names a lack of CPU before one of memory.
func (j *judge) checkRoom() *outcome {
	node := ledger{room.Of(j.node), map[string]int64{}}
	if !node.IsKnown {
		return unknown("the node has a pod whose status cannot be seen, as for a moment when one starts, so its room is unknown")
	}
	for _, r := range snapshot.Resizables() {
		resource := r.Name()
		if _, isKnown := node.Free(resource); !isKnown {
			return unknown("the Node gives no allocatable " + resource + ", so its room is unknown")
		}
		node.left[resource] = j.node.NodeAllocatable.Of(resource) - node.Used(resource)
		free, more := node.freeFor(j.pod, resource), j.rise(r.Request())
		if more > free && j.Asked.Footprint(r.Request()) > 0 {
			return j.lackOfRoom(r.Request(), free, more)
		}
	}
	return j.checkQueue(node)
}

func (j *judge) rise(request snapshot.Field) int64 {
	return j.Asked.Footprint(request) - j.pod.Counted(request.Resource())
}

func (j *judge) lackOfRoom(request snapshot.Field, free, more int64) *outcome {
	reason := fmt.Sprintf("the node has %s free, and it needs %s more", roundedDown(request, max(free, 0)), figureUp(request, more))
	if free < 0 {
		reason = fmt.Sprintf("the pods on the node would request %s more than it has", roundedUp(request, more-free))
	}
	// pkg/kubelet/preemption
	if isCritical(j.pod) && !isOn(j.node.Config, preemptionGate, j.kubelet.Has(release.SchedulerPreempts)) {
		return unknown(reason + ". The pod is critical, so the kubelet would evict others for it if that frees enough")
	}
	return &outcome{Deferred, snapshot.Cause(request.Resource()), reason}
}

// checkQueue looks for deferred resizes that have room by now. The kubelet tries them again along with this one.
func (j *judge) checkQueue(node ledger) *outcome {
	for _, r := range snapshot.Resizables() {
		resource := r.Name()
		free, more := node.freeFor(j.pod, resource), j.rise(r.Request())
		for _, other := range node.Admitted {
			if other.PodRef == j.pod.PodRef || !node.waitsAndFits(other, j.MayBeFree) {
				continue
			}
			free -= max(other.Requests.Desired.Of(resource)-other.Counted(resource), 0)
			if more > 0 && more > free {
				return unknown("the node has room for it, but the deferred resize of " + other.String() + " fits now too, and may take that room first")
			}
		}
	}
	return nil
}

func (l ledger) waitsAndFits(pod *snapshot.Pod, mayBeFree map[string]int64) bool {
	deferred := pod.Resize.State(snapshot.Deferred)
	if deferred == nil || deferred.Cause == snapshot.CauseOther || pod.Status.Deleting {
		return false
	}
	for resource := range l.left {
		if pod.Requests.Desired.Of(resource)-pod.Counted(resource) > l.freeFor(pod, resource)+mayBeFree[resource] {
			return false
		}
	}
	return true
}
