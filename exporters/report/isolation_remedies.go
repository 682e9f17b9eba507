package report

import (
	"slices"
	"strconv"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// No remedy here advises a setting that the kubelet is known to have. Each takes nil for a configuration that is unknown.

func hasCPUOption(config *snapshot.KubeletConfig, name string) bool {
	if config == nil {
		return false
	}
	isOn, _ := strconv.ParseBool(config.CPUOptions[name]) // as the kubelet reads it
	return isOn
}

func coresRemedy(container *snapshot.Container, config *snapshot.KubeletConfig) string {
	hasSameCPU := func(neighbour snapshot.Neighbour) bool { return container.Holding.CPUs.Contains(neighbour.CPU) }
	switch {
	case slices.ContainsFunc(container.Isolation.Neighbours, hasSameCPU):
		return "The kubelet gave one of its CPUs to another container too, so that CPU is not exclusive. " +
			"Recreate the pod. If that happens again, keep the kubelet's log for a bug report."
	case hasCPUOption(config, "distribute-cpus-across-cores"):
		return "The CPU manager's option distribute-cpus-across-cores is on, and splits cores on purpose. For whole cores, run the pod on a node without it."
	case hasCPUOption(config, "full-pcpus-only"):
		return "The CPU manager's option full-pcpus-only is on, and does not move a container that already has its CPUs. " +
			"Recreate the pod, with a number of CPUs that is a multiple of the threads in a core."
	default:
		return "Ask for whole cores: a number of CPUs that is a multiple of the threads in a core. " +
			"With the CPU manager's option full-pcpus-only the kubelet gives out only those, and rejects a pod that asks for any other number."
	}
}

func cachesRemedy(config *snapshot.KubeletConfig) string {
	const option = "prefer-align-cpus-by-uncorecache"
	switch {
	case hasCPUOption(config, option):
		return "The CPU manager's option " + option + " is on, and is only a preference. " +
			"Ask for whole cores, no more than one cache has, and recreate the pod where a cache has that many free."
	case config == nil:
		return "If its CPUs would fit in fewer, check that the CPU manager's option " + option + " is on, and recreate the pod."
	default:
		return "If its CPUs would fit in fewer, set the CPU manager's option " + option + ", and recreate the pod."
	}
}

func memoryRemedy(config *snapshot.KubeletConfig) string {
	if config == nil {
		return "Check that the memory manager's policy is Static and the topology policy single-numa-node, and recreate the pod."
	}
	pinsMemory := config.MemoryPolicy == "Static"
	aligns := config.TopologyPolicy == "single-numa-node"
	switch {
	case pinsMemory && aligns:
		return "The kubelet's policies already keep memory local, but move none that was taken before. Recreate the pod."
	case pinsMemory:
		return "Use the topology policy single-numa-node, and recreate the pod."
	case aligns:
		return "Use the memory manager's policy Static, and recreate the pod."
	default:
		return "Use the memory manager's policy Static with the topology policy single-numa-node, and recreate the pod."
	}
}
