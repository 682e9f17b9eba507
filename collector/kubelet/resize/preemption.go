package resize

import (
	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const preemptionGate = "InPlacePodVerticalScalingSchedulerPreemption"

// SchedulerPreempts reports whether the scheduler is known to preempt pods of lower priority for a pod's deferred
// resize. The kubelet's release and feature gates stand in for the scheduler's. It follows
// pkg/scheduler/framework/plugins/deferredpodscheduling.
func SchedulerPreempts(state *snapshot.State, pod *snapshot.Pod) bool {
	if pod.Status == nil || pod.Status.MayNotPreempt || state.NodeSpec == nil || state.NodeSpec.ForbidsResizePreemption {
		return false
	}
	return isOn(state.Config, preemptionGate, release.Parse(state.KubeletVersion).Has(release.SchedulerPreempts))
}
