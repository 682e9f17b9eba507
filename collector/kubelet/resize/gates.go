package resize

import (
	"maps"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// The feature gates that bear on a resize, from pkg/features/kube_features.go.
const (
	gateResize           = "InPlacePodVerticalScaling"
	gatePodLevelResize   = "InPlacePodLevelResourcesVerticalScaling"
	gateExclusiveCPUs    = "InPlacePodVerticalScalingExclusiveCPUs"
	gateExclusiveMemory  = "InPlacePodVerticalScalingExclusiveMemory"
	gatePodLevelManagers = "PodLevelResourceManagers"
	gateWorkloadSwap     = "WorkloadControlledSwap"
)

// isOn returns a gate's value in a configuration, which may be nil, or else its default.
func isOn(config *snapshot.KubeletConfig, gate string, byDefault bool) bool {
	if config == nil {
		return byDefault
	}
	if value, isSet := config.FeatureGates[gate]; isSet {
		return value
	}
	return byDefault
}

// resizesPodLevelSizes takes an open resize of such a pod for a sign that the gate is on.
func (j *judge) resizesPodLevelSizes() bool {
	return isOn(j.node.Config, gatePodLevelResize, j.kubelet.Has(release.ResizesPodLevelSizes) || j.pod.Resize != nil)
}

// unmodelledGate returns a gate that could change the answer to any resize, or "". The configuration may be nil.
func unmodelledGate(config *snapshot.KubeletConfig) string {
	switch {
	case config == nil:
		return ""
	case isOn(config, "AllAlpha", false):
		return "AllAlpha"
	case !isOn(config, "AllBeta", true):
		return "AllBeta"
	}
	// Each of these is either looked at where it matters, or changes nothing for the CPU and memory of a running container.
	known := []string{
		gateResize, gatePodLevelResize, gateExclusiveCPUs, gateExclusiveMemory, preemptionGate,
		"InPlacePodVerticalScalingAllocatedStatus", "InPlacePodVerticalScalingInitContainers", "InPlacePodVerticalScalingMemoryBackedVolumes",
	}
	for _, gate := range slices.Sorted(maps.Keys(config.FeatureGates)) {
		if config.FeatureGates[gate] && strings.HasPrefix(gate, "InPlace") && !slices.Contains(known, gate) {
			return gate
		}
	}
	return ""
}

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
