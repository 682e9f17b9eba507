package sizes

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Requests adds up a pod's requests with Kubernetes' own arithmetic, which is in k8s.io/component-helpers/resource.
func Requests(pod *corev1.Pod) *snapshot.Requests {
	desired := totalRequests(&pod.Spec)
	// A resize that the kubelet has not admitted counts for nothing, and one that lowers a request only once it is applied.
	counted := totalRequests(withRequestsOfStatus(pod, true))
	var fromClaims corev1.ResourceList
	if len(pod.Spec.ResourceClaims) > 0 || pod.Status.ExtendedResourceClaimStatus != nil {
		allocated := totalRequests(withRequestsOfStatus(pod, false))
		fromClaims = requestsFromClaims(pod, allocated)
		add(desired, fromClaims)
		add(allocated, fromClaims)
		raise(counted, allocated)
	}
	requests := &snapshot.Requests{
		Desired:      Quantities(desired),
		Counted:      Quantities(counted),
		Overhead:     Quantities(pod.Spec.Overhead),
		FromClaims:   Quantities(fromClaims),
		FinishedInit: finishedInit(pod),
	}
	if slices.Equal(requests.Desired, requests.Counted) {
		requests.Counted = requests.Desired // most pods then keep one list
	}
	return requests
}

func totalRequests(spec *corev1.PodSpec) corev1.ResourceList {
	list := resourcehelper.PodRequests(&corev1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{})
	list[snapshot.ResourcePods] = *resource.NewQuantity(1, resource.DecimalSI)
	return list
}

// requestsFromClaims returns what DRA claims add to a pod's allocation. They are in the total of its status, and in no
// container's requests. A pod-level request includes them.
func requestsFromClaims(pod *corev1.Pod, allocated corev1.ResourceList) corev1.ResourceList {
	extras := corev1.ResourceList{}
	for name, total := range pod.Status.AllocatedResources {
		if total.Cmp(allocated[name]) > 0 {
			extras[name] = minus(total, allocated[name])
		}
	}
	return extras
}

// withRequestsOfStatus returns a pod's spec with its allocated requests or, if asked, with those in force where they are higher.
func withRequestsOfStatus(pod *corev1.Pod, orInForce bool) *corev1.PodSpec {
	spec := pod.Spec
	spec.Containers = containersWithRequestsOfStatus(spec.Containers, pod.Status.ContainerStatuses, orInForce)
	spec.InitContainers = containersWithRequestsOfStatus(spec.InitContainers, pod.Status.InitContainerStatuses, orInForce)
	if spec.Resources == nil {
		return &spec
	}
	totals := requestsOfStatus(pod.Status.AllocatedResources, pod.Status.Resources, orInForce)
	spec.Resources = spec.Resources.DeepCopy()
	for name := range spec.Resources.Requests {
		if _, isAllocated := pod.Status.AllocatedResources[name]; isAllocated {
			spec.Resources.Requests[name] = minus(totals[name], spec.Overhead[name])
		}
	}
	return &spec
}

func containersWithRequestsOfStatus(containers []corev1.Container, statuses []corev1.ContainerStatus, orInForce bool) []corev1.Container {
	containers = slices.Clone(containers)
	byName := StatusesByName(statuses)
	for i := range containers {
		status := byName[containers[i].Name]
		if status == nil || (status.AllocatedResources == nil && status.Resources == nil) {
			continue
		}
		ofStatus := requestsOfStatus(status.AllocatedResources, status.Resources, orInForce)
		requests := corev1.ResourceList{}
		maps.Copy(requests, containers[i].Resources.Requests)
		requests[corev1.ResourceCPU] = ofStatus[corev1.ResourceCPU]
		requests[corev1.ResourceMemory] = ofStatus[corev1.ResourceMemory]
		containers[i].Resources.Requests = requests
	}
	return containers
}

func requestsOfStatus(allocated corev1.ResourceList, inForce *corev1.ResourceRequirements, orInForce bool) corev1.ResourceList {
	if !orInForce || inForce == nil {
		return allocated
	}
	requests := corev1.ResourceList{}
	maps.Copy(requests, allocated)
	raise(requests, inForce.Requests)
	return requests
}

func add(list, more corev1.ResourceList) {
	for name, quantity := range more {
		sum := list[name].DeepCopy()
		sum.Add(quantity)
		list[name] = sum
	}
}

func raise(list, floor corev1.ResourceList) {
	for name, quantity := range floor {
		if quantity.Cmp(list[name]) > 0 {
			list[name] = quantity
		}
	}
}

func minus(a, b resource.Quantity) resource.Quantity {
	difference := a.DeepCopy()
	difference.Sub(b)
	return difference
}

func finishedInit(pod *corev1.Pod) (groups []snapshot.FinishedInit) {
	statuses := StatusesByName(pod.Status.InitContainerStatuses)
	sidecars := 0
	for i := range pod.Spec.InitContainers {
		container := Container(&pod.Spec.InitContainers[i], true)
		if container.Sidecar {
			sidecars++
			continue
		}
		status := statuses[container.Name]
		if status == nil || status.State.Terminated == nil || status.State.Terminated.ExitCode != 0 {
			continue
		}
		if len(groups) == 0 || groups[len(groups)-1].SidecarsBefore != sidecars {
			groups = append(groups, snapshot.FinishedInit{SidecarsBefore: sidecars, Guaranteed: true})
		}
		group := &groups[len(groups)-1]
		group.Guaranteed = group.Guaranteed && IsGuaranteed(container.Sizes.Desired)
		for field, amount := range container.Sizes.Desired {
			group.Largest[field] = max(group.Largest[field], amount)
		}
	}
	return groups
}
