package pods

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	hamiAnnotation = "hami.io/vgpu-devices-allocated"
	// These bound what a pod's own annotation, or a plugin with very many IDs, can make the exporter keep.
	maxChosenGPUs, maxUnhealthyDevices = 64, 64
)

// unhealthyDevices leaves out those of unknown health, as every DRA device is whose driver reports none.
func unhealthyDevices(status *corev1.ContainerStatus) (unhealthy []snapshot.UnhealthyDevice) {
	for _, resource := range status.AllocatedResourcesStatus {
		for _, device := range resource.Resources {
			if device.Health == corev1.ResourceHealthStatusUnhealthy {
				unhealthy = append(unhealthy, snapshot.UnhealthyDevice{
					Resource: clipName(string(resource.Name)), ID: clipName(string(device.ResourceID)), Message: clip(ptr.Deref(device.Message, "")),
				})
			}
		}
	}
	slices.SortFunc(unhealthy, func(a, b snapshot.UnhealthyDevice) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.ID, b.ID))
	})
	unhealthy = slices.CompactFunc(unhealthy, func(a, b snapshot.UnhealthyDevice) bool { return a.Resource == b.Resource && a.ID == b.ID })
	return slices.Clone(unhealthy[:min(len(unhealthy), maxUnhealthyDevices)])
}

// chosenGPUs reads HAMi's annotation. It gives each container's GPUs by its place among the init containers and then
// the others. A part such as "GPU-uuid,NVIDIA,4096,30:" follows for each GPU, and ";" ends each container.
func chosenGPUs(pod *corev1.Pod) map[int][]snapshot.ChosenGPU {
	annotation := strings.TrimSuffix(pod.Annotations[hamiAnnotation], ";")
	if annotation == "" {
		return nil
	}
	chosen, place := map[int][]snapshot.ChosenGPU{}, 0
	if strings.Count(annotation, ";") < len(pod.Spec.Containers) { // older releases leave the init containers out
		place = len(pod.Spec.InitContainers)
	}
	for ofContainer := range strings.SplitSeq(annotation, ";") {
		for part := range strings.SplitSeq(ofContainer, ":") {
			fields := strings.SplitN(part, ",", 5)
			if len(fields) < 4 || fields[0] == "" || len(chosen[place]) == maxChosenGPUs {
				continue
			}
			uuid, _, isMIG := strings.Cut(fields[0], "[")
			percent, err := strconv.Atoi(fields[3])
			if err != nil || isMIG {
				percent = 0
			}
			chosen[place] = append(chosen[place], snapshot.ChosenGPU{UUID: clipName(uuid), CorePercent: min(max(percent, 0), 100)})
		}
		place++
	}
	return chosen
}
