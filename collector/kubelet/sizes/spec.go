// Package sizes reads sizes and requests from a pod's spec, as the API server has it or as a person writes it.
package sizes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Container returns a container's name, kind and desired size. The init containers of a spec include its sidecars.
func Container(spec *corev1.Container, amongInit bool) snapshot.Container {
	sidecar := amongInit && spec.RestartPolicy != nil && *spec.RestartPolicy == corev1.ContainerRestartPolicyAlways
	return snapshot.Container{
		Name: validText(spec.Name), Init: amongInit && !sidecar, Sidecar: sidecar,
		Sizes:         snapshot.Sizes{Desired: Size(&spec.Resources, snapshot.Unset)},
		OtherRequests: quantities(spec.Resources.Requests, isDeviceOrHugePages),
	}
}

// Size reads CPU and memory. What a spec leaves out is Unset; what a status leaves out is Unknown.
func Size(resources *corev1.ResourceRequirements, missing snapshot.Amount) (size snapshot.Size) {
	if resources == nil {
		return size
	}
	for _, field := range snapshot.Fields() {
		list := resources.Requests
		if field.IsLimit() {
			list = resources.Limits
		}
		size[field] = missing
		if quantity, present := list[corev1.ResourceName(field.Resource())]; present {
			size[field] = Amount(field.Resource(), quantity)
		}
	}
	return size
}

func isDeviceOrHugePages(resource string) bool {
	return snapshot.IsDevice(resource) || snapshot.IsHugePages(resource)
}

// Quantities leaves out the amounts that are zero or out of range.
func Quantities(list corev1.ResourceList) snapshot.Quantities {
	return quantities(list, func(string) bool { return true })
}

func quantities(list corev1.ResourceList, isWanted func(resource string) bool) (all snapshot.Quantities) {
	for name, quantity := range list {
		if amount := Amount(string(name), quantity); amount.IsSet() && isWanted(string(name)) {
			all = append(all, snapshot.Quantity{Resource: validText(string(name)), Amount: int64(amount)})
		}
	}
	slices.SortFunc(all, func(a, b snapshot.Quantity) int { return cmp.Compare(a.Resource, b.Resource) })
	return all
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// Requests adds up a pod's requests with Kubernetes' own arithmetic.
func Requests(pod *corev1.Pod) *snapshot.Requests {
	total := func(spec corev1.PodSpec) snapshot.Quantities {
		list := resourcehelper.PodRequests(&corev1.Pod{Spec: spec}, resourcehelper.PodResourcesOptions{})
		list[snapshot.ResourcePods] = *resource.NewQuantity(1, resource.DecimalSI)
		return Quantities(list)
	}
	// The kubelet counts a pod by its allocation, so a resize that it has not admitted counts for nothing.
	counted := pod.Spec
	counted.Containers = withCountedRequests(counted.Containers, pod.Status.ContainerStatuses)
	counted.InitContainers = withCountedRequests(counted.InitContainers, pod.Status.InitContainerStatuses)
	if counted.Resources != nil && pod.Status.AllocatedResources != nil {
		counted.Resources = counted.Resources.DeepCopy()
		for name := range counted.Resources.Requests {
			if allocated, found := pod.Status.AllocatedResources[name]; found { // which has the overhead in it
				allocated = allocated.DeepCopy()
				allocated.Sub(pod.Spec.Overhead[name])
				counted.Resources.Requests[name] = allocated
			}
		}
	}
	requests := &snapshot.Requests{Desired: total(pod.Spec), Counted: total(counted), Overhead: Quantities(pod.Spec.Overhead), FinishedInit: finishedInit(pod)}
	if slices.Equal(requests.Desired, requests.Counted) {
		requests.Counted = requests.Desired // most pods then keep one list
	}
	return requests
}

// StatusesByName keeps the first status of each name.
func StatusesByName(statuses []corev1.ContainerStatus) map[string]*corev1.ContainerStatus {
	byName := make(map[string]*corev1.ContainerStatus, len(statuses))
	for i := range slices.Backward(statuses) {
		byName[statuses[i].Name] = &statuses[i]
	}
	return byName
}

func finishedInit(pod *corev1.Pod) (groups []snapshot.FinishedInit) {
	statuses, sidecars := StatusesByName(pod.Status.InitContainerStatuses), 0
	for i := range pod.Spec.InitContainers {
		container := Container(&pod.Spec.InitContainers[i], true)
		if container.Sidecar {
			sidecars++
			continue
		}
		if status := statuses[container.Name]; status == nil || status.State.Terminated == nil || status.State.Terminated.ExitCode != 0 {
			continue
		}
		if len(groups) == 0 || groups[len(groups)-1].SidecarsBefore != sidecars {
			groups = append(groups, snapshot.FinishedInit{SidecarsBefore: sidecars, Guaranteed: true})
		}
		group := &groups[len(groups)-1]
		group.Guaranteed = group.Guaranteed && container.Sizes.Desired.IsGuaranteed()
		for field, amount := range container.Sizes.Desired {
			group.Largest[field] = max(group.Largest[field], amount)
		}
	}
	return groups
}

func withCountedRequests(containers []corev1.Container, statuses []corev1.ContainerStatus) []corev1.Container {
	containers, byName := slices.Clone(containers), StatusesByName(statuses)
	for i := range containers {
		status := byName[containers[i].Name]
		if status == nil || (status.AllocatedResources == nil && status.Resources == nil) {
			continue
		}
		counted := corev1.ResourceList{}
		maps.Copy(counted, containers[i].Resources.Requests)
		for _, name := range [...]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			if counted[name] = status.AllocatedResources[name]; status.Resources != nil && status.Resources.Requests.Name(name, "").Cmp(counted[name]) > 0 {
				counted[name] = status.Resources.Requests[name]
			}
		}
		containers[i].Resources.Requests = counted
	}
	return containers
}
