package resize

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Restarts names the running containers that their resizePolicy restarts when a pod goes from some sizes to others.
// It follows computePodResizeAction in pkg/kubelet/kuberuntime/kuberuntime_manager.go.
func Restarts(from, to sizes.Spec) (names []string) {
	for i := range to.Pod.Containers {
		container := &to.Pod.Containers[i]
		if container.Running && RestartsFor(container, withPodLimits(from.Containers[i], from.Whole), withPodLimits(to.Containers[i], to.Whole)) {
			names = append(names, container.Name)
		}
	}
	return names
}

// RestartsFor reports whether a container's resizePolicy restarts it for a change of its size.
func RestartsFor(container *snapshot.Container, from, to snapshot.Size) bool {
	for _, field := range snapshot.Fields() {
		if Differ(from[field], to[field]) && slices.Contains(container.RestartsOn, field.Resource()) {
			return true
		}
	}
	return false
}

// withPodLimits gives a container its pod's limits where it has none of its own.
func withPodLimits(size, whole snapshot.Size) snapshot.Size {
	for _, limit := range snapshot.Limits() {
		if !size[limit].IsSet() {
			size[limit] = whole[limit]
		}
	}
	return size
}
