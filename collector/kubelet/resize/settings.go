package resize

import (
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// setting is one of the kubelet's that is on or off, as far as that can be seen.
type setting int

const (
	unseen setting = iota
	off
	on
)

func settingOf(isOn bool) setting {
	if isOn {
		return on
	}
	return off
}

// swapOf tells whether containers may swap. Without the configuration, a Node that reports no swap is taken to allow none.
func swapOf(node *snapshot.State) setting {
	switch {
	case node.Config != nil:
		return settingOf(node.Config.SwapBehavior == "LimitedSwap")
	case node.NodeSpec != nil && node.NodeSpec.HasSwap:
		return unseen
	default:
		return off
	}
}

// staticPolicy says whether the CPU manager's or the memory manager's policy is the static one.
type staticPolicy struct {
	setting setting
	request snapshot.Field
	cause   snapshot.Cause
	// gate lifts its rule against resizes.
	gate string
}

// staticPolicies has them in the order in which the kubelet checks. Only a static manager offers anything to pin.
func staticPolicies(node *snapshot.State) [2]staticPolicy {
	cpu := staticPolicy{request: snapshot.CPURequest, cause: snapshot.CauseStaticCPUPolicy, gate: gateExclusiveCPUs}
	memory := staticPolicy{request: snapshot.MemoryRequest, cause: snapshot.CauseStaticMemoryPolicy, gate: gateExclusiveMemory}
	switch {
	case node.Config != nil:
		cpu.setting = settingOf(node.Config.CPUPolicy == "static")
		memory.setting = settingOf(node.Config.MemoryPolicy == "Static")
	case node.Allocatable != nil:
		cpu.setting = settingOf(!node.Allocatable.CPUs.IsEmpty())
		memory.setting = settingOf(len(node.Allocatable.Memory) > 0)
	}
	return [2]staticPolicy{cpu, memory}
}

func (p staticPolicy) name() string { return words.Resource(p.request.Resource()) + " manager policy" }

func (p staticPolicy) unseenText() string {
	return "the pod is Guaranteed, and the kubelet's " + p.name() + " cannot be seen"
}
