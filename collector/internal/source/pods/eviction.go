package pods

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxEvictionBytes has room for a sentence on each of a hundred containers.
const maxEvictionBytes = 16 << 10

// memoryEviction is nil unless the kubelet has evicted the pod because the node was low on memory. It reads the message
// of pkg/kubelet/eviction/helpers.go.
func memoryEviction(status *corev1.PodStatus) *polldata.MemoryEviction {
	eviction := &polldata.MemoryEviction{}
	var message string
	for _, condition := range status.Conditions {
		isEviction := condition.Type == corev1.DisruptionTarget && condition.Reason == corev1.PodReasonTerminationByKubelet
		if isEviction && condition.Status == corev1.ConditionTrue {
			eviction.At = condition.LastTransitionTime.UTC()
			message = condition.Message
		}
	}
	if status.Reason == "Evicted" {
		message = status.Message
	}
	if !strings.HasPrefix(message, "The node was low on resource: memory.") || len(message) > maxEvictionBytes {
		return nil
	}
	for sentence := range strings.SplitSeq(message, ". ") {
		if use, isUse := parseMemoryUse(sentence); isUse {
			eviction.Uses = append(eviction.Uses, use)
		}
	}
	return eviction
}

// parseMemoryUse reads "Container NAME was using 3Gi, request is 1Gi, ...", or the same of a "Pod NAME".
func parseMemoryUse(sentence string) (use polldata.MemoryUse, isUse bool) {
	who, rest, _ := strings.Cut(sentence, " was using ")
	used, rest, _ := strings.Cut(rest, ", request is ")
	requested, _, _ := strings.Cut(rest, ",")
	if name, isContainer := strings.CutPrefix(who, "Container "); isContainer && name != "" {
		use.Container = clipName(name)
	} else if !strings.HasPrefix(who, "Pod ") {
		return use, false
	}
	var hasUse, hasRequest bool
	use.Use, hasUse = parseBytes(used)
	use.Request, hasRequest = parseBytes(requested)
	return use, hasUse && hasRequest
}

func parseBytes(text string) (bytes int64, isValid bool) {
	// maxBytes keeps a sum over a pod's containers from overflowing.
	const maxBytes = 1 << 50
	amount, err := sizes.ParseAmount(snapshot.ResourceMemory, text)
	return int64(max(amount, 0)), err == nil && amount <= maxBytes
}

// disruptionOf returns nil unless the pod is being evicted or preempted, or was. The kubelet's condition has one reason
// for that and for a shutdown of the node, so the status's own reason tells those apart.
func disruptionOf(status *corev1.PodStatus) *snapshot.Disruption {
	var target corev1.PodCondition
	for _, condition := range status.Conditions {
		if condition.Type == corev1.DisruptionTarget && condition.Status == corev1.ConditionTrue {
			target = condition
		}
	}
	disruption := &snapshot.Disruption{At: target.LastTransitionTime.UTC()}
	switch {
	case target.Reason == corev1.PodReasonPreemptionByScheduler:
		disruption.Kind = snapshot.PodPreempted
		disruption.ByScheduler = true
	case status.Reason == "Preempting":
		disruption.Kind = snapshot.PodPreempted
	case status.Reason == "Evicted", target.Reason == "EvictionByEvictionAPI":
		disruption.Kind = snapshot.PodEvicted
	case target.Reason == "DeletionByTaintManager", target.Reason == "DeletionByDeviceTaintManager":
		disruption.Kind = snapshot.PodEvicted
	default:
		return nil
	}
	return disruption
}
