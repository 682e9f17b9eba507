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
	hamiAnnotation     = "hami.io/vgpu-devices-allocated"
	volcanoAnnotation  = "volcano.sh/vgpu-ids-new"
	gpushareAnnotation = "ALIYUN_COM_GPU_MEM_IDX"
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

// chosenGPUs reads the annotation in which a scheduler chooses GPUs. It gives each container's by its place among the
// init containers and then the others.
func chosenGPUs(pod *corev1.Pod) map[int][]snapshot.ChosenGPU {
	if index, err := strconv.ParseUint(pod.Annotations[gpushareAnnotation], 10, 16); err == nil {
		chosen := map[int][]snapshot.ChosenGPU{}
		for _, place := range placesAskingFor(pod, "aliyun.com/gpu-mem") {
			chosen[place] = []snapshot.ChosenGPU{{UUID: strconv.FormatUint(index, 10)}}
		}
		return chosen
	}
	annotation := strings.TrimSuffix(cmp.Or(pod.Annotations[hamiAnnotation], pod.Annotations[volcanoAnnotation]), ";")
	if annotation == "" {
		return nil
	}
	// HAMi's older releases leave the init containers out, and Volcano's every container that asks for no GPU.
	chosen := map[int][]snapshot.ChosenGPU{}
	ofContainers := strings.Split(annotation, ";")
	asking := placesAskingFor(pod, "volcano.sh/vgpu-")
	for place, text := range ofContainers {
		if len(ofContainers) == len(asking) {
			place = asking[place]
		} else if len(ofContainers) <= len(pod.Spec.Containers) {
			place += len(pod.Spec.InitContainers)
		}
		if gpus := parseChosenGPUs(text); gpus != nil {
			chosen[place] = gpus
		}
	}
	return chosen
}

// placesAskingFor returns the places of the regular containers with a limit whose name has a prefix.
func placesAskingFor(pod *corev1.Pod, prefix string) (places []int) {
	for i := range pod.Spec.Containers {
		for name := range pod.Spec.Containers[i].Resources.Limits {
			if strings.HasPrefix(string(name), prefix) {
				places = append(places, len(pod.Spec.InitContainers)+i)
				break
			}
		}
	}
	return places
}

// parseChosenGPUs reads one container's, each of which is a part such as "GPU-uuid,NVIDIA,4096,30:".
func parseChosenGPUs(text string) (chosen []snapshot.ChosenGPU) {
	for part := range strings.SplitSeq(text, ":") {
		fields := strings.SplitN(part, ",", 5)
		if len(fields) < 4 || fields[0] == "" || len(chosen) == maxChosenGPUs {
			continue
		}
		uuid, _, isMIG := strings.Cut(fields[0], "[")
		percent, err := strconv.Atoi(fields[3])
		if err != nil || isMIG {
			percent = 0
		}
		chosen = append(chosen, snapshot.ChosenGPU{UUID: clipName(uuid), CorePercent: min(max(percent, 0), 100)})
	}
	return chosen
}
