// Package sizes works out a pod's size at each stage, the size in force, its total and its QoS class.
package sizes

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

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

// StatusesByName keeps the first status of each name.
func StatusesByName(statuses []corev1.ContainerStatus) map[string]*corev1.ContainerStatus {
	byName := make(map[string]*corev1.ContainerStatus, len(statuses))
	for i := range slices.Backward(statuses) {
		byName[statuses[i].Name] = &statuses[i]
	}
	return byName
}
