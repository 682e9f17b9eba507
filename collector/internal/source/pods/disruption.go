package pods

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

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
