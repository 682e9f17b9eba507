package admission

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Question is what a fit command asks.
type Question struct {
	Pods []Pod
	// WithoutPods names the objects of a file that have no pod template.
	WithoutPods []string
	Settings    Settings
}

// EachNode is the Replicas of a DaemonSet.
const EachNode = -1

// Pod is a pod that somebody asks about.
type Pod struct {
	Name string
	// Object is the Pod or the workload that it was read from, if any.
	Object snapshot.Selection
	// Replicas is how many such pods its workload wants, or EachNode.
	Replicas int
	// IgnoresTaints is for a question that has no way to give tolerations.
	IgnoresTaints bool

	// containers are in the order in which the kubelet takes them.
	containers []Container
	// requests is the total that stands against the node.
	requests snapshot.Quantities
	podLevel snapshot.Size
	// guaranteed is set where each container's CPU and memory requests equal its limits.
	guaranteed bool
	priority   int32
	// spec is nil for a rejected pod, of which only the sizes are known.
	spec *corev1.PodSpec
}

// Container is one container of a Pod.
type Container struct {
	Name string
	// Init is set for an ordinary init container, and not for a sidecar.
	Init, Sidecar bool
	// requests keeps an amount of 0, for which the device manager still gives hints.
	requests snapshot.Quantities
	// hasFraction is set where its memory is no whole number of bytes.
	hasFraction bool
}

// NewPod takes a spec whose requests have the API server's defaults, and whose amounts are in range.
func NewPod(spec *corev1.PodSpec) Pod {
	pod := Pod{Replicas: 1, spec: spec, guaranteed: true, requests: sizes.Requests(&corev1.Pod{Spec: *spec}).Desired}
	pod.podLevel = sizes.Size(spec.Resources, snapshot.Unknown)
	pod.priority = ptr.Deref(spec.Priority, 0)
	for i, written := range slices.Concat(spec.InitContainers, spec.Containers) {
		sized := sizes.Container(&written, i < len(spec.InitContainers))
		container := Container{Name: sized.Name, Init: sized.Init, Sidecar: sized.Sidecar}
		for _, name := range slices.Sorted(maps.Keys(written.Resources.Requests)) {
			quantity := written.Resources.Requests[name]
			container.requests = append(container.requests, snapshot.Quantity{Resource: string(name), Amount: int64(max(sizes.Amount(string(name), quantity), 0))})
			// The kubelet sees the canonical form, in which 1.5Gi is 1536Mi.
			if canonical, _ := resource.ParseQuantity(quantity.String()); isMemory(string(name)) {
				_, isWhole := canonical.AsInt64()
				container.hasFraction = container.hasFraction || !isWhole
			}
		}
		pod.add(container, sized.Sizes.Desired)
	}
	return pod
}

// RejectedPod asks again about a pod that the kubelet has refused.
func RejectedPod(rejected *snapshot.Pod) Pod {
	pod := Pod{Name: rejected.String(), Replicas: 1, guaranteed: true, podLevel: rejected.Sizes.Desired, priority: rejected.Status.Priority}
	if rejected.Requests != nil {
		pod.requests = rejected.Requests.Desired
	}
	// A snapshot rounds amounts up, so only the message tells of a fraction.
	hasFraction := rejected.Status.Rejection != nil && strings.Contains(rejected.Status.Rejection.Message, "failed to represent quantity")
	for _, c := range rejected.Containers {
		size := c.Sizes.Desired
		container := Container{Name: c.Name, Init: c.Init, Sidecar: c.Sidecar, requests: append(requestsOf(size), c.OtherRequests...)}
		container.hasFraction = hasFraction && size[snapshot.MemoryRequest]%1000 != 0 && size[snapshot.MemoryRequest]%1024 != 0
		pod.add(container, size)
	}
	return pod
}

func requestsOf(size snapshot.Size) (requests snapshot.Quantities) {
	for _, r := range snapshot.Resizables() {
		if request := size[r.Request()]; request.IsSet() {
			requests = append(requests, snapshot.Quantity{Resource: r.Name(), Amount: int64(request)})
		}
	}
	return requests
}

func (p *Pod) add(container Container, size snapshot.Size) {
	p.containers = append(p.containers, container)
	p.guaranteed = p.guaranteed && sizes.IsGuaranteed(size)
}

// isBound reports whether the pod goes straight to a kubelet, past the scheduler.
func (p *Pod) isBound() bool { return p.spec == nil || p.spec.NodeName != "" }

// mayPin reports whether a static policy would pin a container's request. The managers pass over pod-level sizes.
// It follows guaranteedCPUs in pkg/kubelet/cm/cpumanager/policy_static.go.
func (p *Pod) mayPin(request snapshot.Quantity) bool {
	isWholeCPUs := request.Resource == snapshot.ResourceCPU && request.Amount%millicores == 0
	return p.guaranteed && !p.podLevel.HasAmount() && (isWholeCPUs || isMemory(request.Resource))
}

const millicores = 1000

// isMemory reports whether a resource is one of the memory manager's.
func isMemory(name string) bool { return name == snapshot.ResourceMemory || snapshot.IsHugePages(name) }

func has(quantities snapshot.Quantities, name string) bool {
	return slices.ContainsFunc(quantities, func(q snapshot.Quantity) bool { return q.Resource == name })
}
