package pods

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
)

const (
	// autoscalerBoostPrefix is followed by the name of a container that the Vertical Pod Autoscaler has boosted.
	autoscalerBoostPrefix = "vpaCpuStartupBoost/"
	// operatorBoostKey is the annotation of kube-startup-cpu-boost, which has each container's earlier sizes.
	operatorBoostKey = "autoscaling.x-k8s.io/startup-cpu-boost"
	maxBoostBytes    = 16 << 10
)

// boostedContainers returns a function that tells whether a container has more CPU for its start.
func boostedContainers(pod *corev1.Pod) func(name string) bool {
	var earlier struct {
		Requests map[string]string `json:"initCPURequests"`
		Limits   map[string]string `json:"initCPULimits"`
	}
	if text := pod.Annotations[operatorBoostKey]; text != "" && len(text) <= maxBoostBytes {
		_ = json.Unmarshal([]byte(text), &earlier) // an annotation that its operator cannot read ends no boost either
	}
	return func(name string) bool {
		return pod.Annotations[autoscalerBoostPrefix+name] != "" || earlier.Requests[name] != "" || earlier.Limits[name] != ""
	}
}
