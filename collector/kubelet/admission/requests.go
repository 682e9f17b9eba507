package admission

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/room"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// counted returns what another pod takes of a resource, for whoever judges this pod.
func (m *machine) counted(other *snapshot.Pod, resource string) int64 {
	if m.pod.isBound() {
		return m.requests.ForKubelet(other, resource)
	}
	return m.requests.ForScheduler(other, resource)
}

// checkRequests holds a pod's total requests against the Node's allocatable. It follows fitsRequest in
// pkg/scheduler/framework/plugins/noderesources/fit.go, which the kubelet calls too.
func (j *judgement) checkRequests() {
	if j.NodeAllocatable == nil {
		j.addDoubt(j.needsSource("The Node's allocatable is unknown", snapshot.SourceNode))
		j.checkHardware()
		return
	}
	if !j.knowsRequests() {
		j.addDoubt(j.needsPodStatus("What the node's pods request is unknown"))
		return
	}
	for _, request := range j.pod.requests {
		if request.Amount <= 0 || (snapshot.IsDevice(request.Resource) && !j.checkExtended(request)) {
			continue
		}
		left := j.NodeAllocatable.Of(request.Resource)
		var resizing []snapshot.PodRef
		for _, other := range j.staying() {
			taken := j.counted(other, request.Resource)
			left -= taken
			if room.IsAdmitted(other) && taken > j.requests.ForKubelet(other, request.Resource) {
				resizing = append(resizing, other.PodRef)
			}
		}
		j.roomFor = min(j.roomFor, int(min(max(left, 0)/request.Amount, maxReplicas)))
		if j.requests.OverheadCountsTwice && j.pod.spec != nil { // an earlier replica may be running by then
			overhead := sizes.Quantities(j.pod.spec.Overhead).Of(request.Resource)
			j.sureRoomFor = min(j.sureRoomFor, int(min((max(left, 0)+overhead)/(request.Amount+overhead), maxReplicas)))
		}
		if left < request.Amount {
			j.addLack(request, left, resizing)
		}
	}
}

func (j *judgement) addLack(request snapshot.Quantity, left int64, resizing []snapshot.PodRef) {
	resource := request.Resource
	allocatable := j.NodeAllocatable.Of(resource)
	sentence := fmt.Sprintf("Requests on the whole node leave %s of %s, and the pod needs %s.",
		amount(resource, max(left, 0)), words.Resource(resource), words.Quantity(request))
	switch {
	case resource == snapshot.ResourcePods:
		sentence = "The node has as many pods as it allows, which is " + amount(resource, allocatable) + "."
	case allocatable < request.Amount:
		sentence = fmt.Sprintf("The node has %s of %s to allocate in all, and the pod needs %s.",
			amount(resource, allocatable), words.Resource(resource), words.Quantity(request))
	case resizing != nil:
		sentence += " The scheduler counts the size that a pending resize asks for, as of " + words.Pods(resizing) + "."
	}
	if j.pod.isBound() && j.pod.isCritical() && allocatable >= request.Amount {
		j.addDoubt(sentence + " The kubelet may evict others for a critical pod.")
		return
	}
	j.obstacles = append(j.obstacles, sentence)
	j.lacks = append(j.lacks, shortage{Lack{Resource: resource, Asks: request.Amount, Free: max(left, 0), NodeWide: true}, request.Amount - left})
}

// checkHardware finds, without the Node, a request for more CPUs than the machine has.
func (j *judgement) checkHardware() {
	asks := j.pod.requests.Of(snapshot.ResourceCPU)
	if cpus := len(j.CPUs); cpus > 0 && asks > int64(cpus)*millicores {
		j.exclude(fmt.Sprintf("The machine has %s, and the pod needs %s.", words.Counted(cpus, "CPU"), words.Millicores(asks)))
	}
}

// checkExtended reports whether an extended resource is to be checked against the Node like any other. It follows
// removeMissingExtendedResources in pkg/kubelet/lifecycle/predicate.go.
func (j *judgement) checkExtended(request snapshot.Quantity) bool {
	resource := request.Resource
	name := words.Resource(resource)
	listed := j.NodeAllocatable.Of(resource)
	if j.manages(resource) {
		// A kubelet goes by its device manager's count, which is newer than the Node's.
		offered, _ := j.emptied().freeOn(snapshot.IDSet{}, resource)
		requested := j.requests.Used(resource)
		if !j.pod.isBound() && listed < offered && listed < requested+request.Amount {
			j.addDoubt(fmt.Sprintf("The kubelet offers %d of %s, but the scheduler goes by the Node, which had %d when it was last read.", offered, name, listed))
			return false
		}
		return !j.pod.isBound()
	}
	absent := "The Node does not list " + name
	switch {
	case listed > 0 || j.NodeCapacity.Of(resource) > 0:
		return true
	case slices.ContainsFunc(j.Pods, func(pod snapshot.Pod) bool { return room.IsAdmitted(&pod) && pod.Counted(resource) > 0 }):
		j.addDoubt(absent + ", but a running pod has it. The kubelet ignores such a resource, and whatever scheduled that pod decides.")
	case len(j.DRAPools) > 0 || slices.Contains(j.down, snapshot.SourceSlices):
		j.addDoubt(absent + ". A DRA driver may serve it through a DeviceClass, which the scheduler decides.")
	case j.pod.spec != nil && j.pod.isBound():
		j.addDoubt(absent + ", or lists none. If it never did, the kubelet starts a pod with a nodeName without it.")
	default:
		return true
	}
	return false
}
