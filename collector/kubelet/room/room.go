// Package room works out what a node has left, for the kubelet and for the scheduler.
package room

import (
	"cmp"
	"maps"
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Node is a node's requests as Kubernetes counts them. Amounts are millicores, bytes or devices.
type Node struct {
	state *snapshot.State
	// Admitted are the pods that the kubelet has taken on. It is empty unless IsKnown.
	Admitted []*snapshot.Pod
	// IsKnown is false while some pod has no status.
	IsKnown bool
	// OverheadCountsTwice is set for a node that counts a running pod's overhead twice.
	OverheadCountsTwice bool
}

// Of adds up a node's pods.
func Of(state *snapshot.State) *Node {
	n := &Node{state: state, OverheadCountsTwice: release.Parse(state.KubeletVersion).Has(release.OverheadCountsTwice)}
	lacksStatus := func(pod snapshot.Pod) bool { return pod.Status == nil || pod.Requests == nil }
	if !state.HasPodStatus || slices.ContainsFunc(state.Pods, lacksStatus) {
		return n
	}
	n.IsKnown = true
	for i := range state.Pods {
		if IsAdmitted(&state.Pods[i]) {
			n.Admitted = append(n.Admitted, &state.Pods[i])
		}
	}
	if isTwice, isShown := n.overheadInMessages(); isShown {
		n.OverheadCountsTwice = isTwice
	}
	return n
}

// IsAdmitted reports whether the kubelet has taken a pod on. One without a status is known from the kubelet alone.
func IsAdmitted(pod *snapshot.Pod) bool { return pod.Status == nil || !pod.Status.StartedAt.IsZero() }

// overheadInMessages tells how overhead is counted from the figures of a deferred resize, where they match either way.
// That also covers a release that is unknown, patched, or run with other feature gates.
func (n *Node) overheadInMessages() (isTwice, isShown bool) {
	if !slices.ContainsFunc(n.Admitted, func(pod *snapshot.Pod) bool { return len(pod.Requests.Overhead) > 0 }) {
		return false, false
	}
	for _, resource := range [...]string{snapshot.ResourceCPU, snapshot.ResourceMemory} {
		var used, overhead int64
		for _, pod := range n.Admitted {
			used += pod.Counted(resource)
			overhead += runningOverhead(pod, resource)
		}
		for _, pod := range n.Admitted {
			deferred := reported(pod, snapshot.Deferred)
			ofOthers := overhead - runningOverhead(pod, resource)
			if deferred == nil || deferred.Shortfall.Resource != resource || ofOthers == 0 {
				continue
			}
			more := deferred.UsedByOthers - (used - pod.Counted(resource))
			if more == 0 || more == ofOthers {
				return more > 0, true
			}
		}
	}
	return false, false
}

func reported(pod *snapshot.Pod, name snapshot.StateName) *snapshot.ResizeState {
	if state := pod.Resize.State(name); state != nil {
		return state
	}
	return snapshot.FindState(pod.Status.Reported, name)
}

func runningOverhead(pod *snapshot.Pod, resource string) int64 {
	if pod.Status.Phase != "Running" {
		return 0
	}
	return pod.Requests.Overhead.Of(resource)
}

// ForKubelet returns what the kubelet counts for one pod when it judges another. It follows pkg/kubelet/lifecycle/predicate.go.
func (n *Node) ForKubelet(pod *snapshot.Pod, resource string) int64 {
	if pod.Status == nil || pod.Requests == nil || !IsAdmitted(pod) {
		return 0
	}
	if n.OverheadCountsTwice {
		return pod.Counted(resource) + runningOverhead(pod, resource)
	}
	return pod.Counted(resource)
}

// ForScheduler returns what the scheduler counts for a pod: also one that is only bound, and a resize at its desired
// size unless that is infeasible. It follows pkg/scheduler/framework/types.go.
func (n *Node) ForScheduler(pod *snapshot.Pod, resource string) int64 {
	if pod.Status == nil || pod.Requests == nil {
		return 0
	}
	counted := max(n.ForKubelet(pod, resource), pod.Counted(resource))
	if reported(pod, snapshot.Infeasible) != nil {
		return counted
	}
	return max(counted, pod.Requests.Desired.Of(resource))
}

// Used returns what the kubelet counts for all the pods that it has admitted.
func (n *Node) Used(resource string) (total int64) {
	for _, pod := range n.Admitted {
		total += n.ForKubelet(pod, resource)
	}
	return total
}

// Free returns what the kubelet could still admit. It is unknown while the Node or some pod's status is.
func (n *Node) Free(resource string) (amount int64, isKnown bool) {
	allocatable := n.state.NodeAllocatable.Of(resource)
	return max(allocatable-n.Used(resource), 0), n.IsKnown && allocatable > 0
}

// Pending returns what deferred resizes ask beyond what their pods have. The scheduler counts it as taken.
func (n *Node) Pending(resource string) (total int64, isKnown bool) {
	for _, pod := range n.Admitted {
		if reported(pod, snapshot.Deferred) != nil {
			total += n.ForScheduler(pod, resource) - n.ForKubelet(pod, resource)
		}
	}
	return total, n.IsKnown
}

// TakenBy returns the admitted pods that request some of a resource, largest first.
func (n *Node) TakenBy(resource string) (takers []snapshot.PodAmount) {
	for _, pod := range n.Admitted {
		if amount := n.ForKubelet(pod, resource); amount > 0 {
			takers = append(takers, snapshot.PodAmount{Pod: pod.PodRef, Amount: amount})
		}
	}
	slices.SortStableFunc(takers, func(a, b snapshot.PodAmount) int { return cmp.Compare(b.Amount, a.Amount) })
	return takers
}

// Resources lists, in no order, CPU, memory and whatever else a pod requests, apart from the devices that have NUMA
// accounts. It is empty while some pod's status is unknown.
func (n *Node) Resources() []string {
	if !n.IsKnown {
		return nil
	}
	resources := map[string]bool{snapshot.ResourceCPU: true, snapshot.ResourceMemory: true}
	for _, pod := range n.Admitted {
		for _, request := range pod.Requests.Counted {
			resources[request.Resource] = true
		}
	}
	for _, account := range n.state.NUMA {
		if snapshot.IsDevice(account.Resource) {
			delete(resources, account.Resource)
		}
	}
	return slices.Collect(maps.Keys(resources))
}
