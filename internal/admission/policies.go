package admission

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

// This file has what the kubelet's configuration decides, which no source gives.

// demandsWholeCores takes a rejection for evidence of the CPU manager's option full-pcpus-only.
func demandsWholeCores(state *snapshot.State) bool {
	return slices.ContainsFunc(state.Rejected, func(pod snapshot.Pod) bool {
		return pod.Status != nil && pod.Status.Rejection != nil && pod.Status.Rejection.Reason == "SMTAlignmentError"
	})
}

// breaksWholeCores returns a phrase that says why a kubelet with that option would refuse some CPUs, if it would.
func (m *machine) breaksWholeCores(pinned []Ask) string {
	core := m.threadsInCore() * 1000
	for _, ask := range pinned {
		if ask.Resource == snapshot.ResourceCPU && ask.Amount%core != 0 {
			return fmt.Sprintf("%s is not a multiple of the %d threads in a core", words.Counted(int(ask.Amount/1000), "CPU"), core/1000)
		}
	}
	free := 0
	for _, node := range m.state.FreeCores {
		free += node.Cores
	}
	if !m.empty && core > 1000 && m.state.FreeCores != nil && int64(free)*core < peak(pinned).Of(snapshot.ResourceCPU) {
		return "the node has only " + words.Counted(free, "whole core") + " free"
	}
	return ""
}

// groupObstacles is for memory that no one NUMA node has. Other policies let it span several, as a group.
func (m *machine) groupObstacles(pinned snapshot.Quantities) []string {
	whole := newMachine(m.state, true)
	needsGroup := slices.ContainsFunc(pinned, func(need snapshot.Quantity) bool {
		var total, largest int64
		for _, node := range m.nodes {
			size, _ := whole.freeOn(node, need.Resource)
			total, largest = total+size, max(largest, size)
		}
		return snapshot.IsInBytes(need.Resource) && largest < need.Amount && need.Amount <= total
	})
	if !needsGroup {
		return nil
	}
	obstacle := "Its memory needs several NUMA nodes, which the policy single-numa-node never allows."
	var alone []snapshot.PodRef
	for _, pod := range m.state.AdmittedBut(nil) {
		if len(pod.Memory) > 0 && pod.Memory[0].NUMA.Size() == 1 {
			alone = append(alone, pod.PodRef)
		}
	}
	if alone != nil {
		obstacle += " Under another policy, the memory manager groups only nodes on which no pod is pinned alone, as these are: " + words.Pods(alone) + "."
	}
	return []string{obstacle}
}

func assumptions(state *snapshot.State, pod *snapshot.Pod) []string {
	assumed := []string{"The topology manager's policy is single-numa-node, and its scope is container. The other policies refuse fewer pods."}
	if _, known := state.Requested(snapshot.ResourceCPU); !known || state.NodeAllocatable == nil {
		assumed = append(assumed, "The node's ordinary requests leave room. They could not be checked without pod status and the Node.")
	}
	if !pinsResources(pod) {
		assumed = append(assumed, "Its CPUs and memory are not pinned, as not every container has requests for both that equal its limits, or it has pod-level resources.")
	}
	if pod.Status != nil && pod.Status.HasClaims {
		assumed = append(assumed, "Its resource claims can be met, which the scheduler decides.")
	}
	if pod.Status != nil && pod.Status.RuntimeClass != "" {
		assumed = append(assumed, "Its runtime class adds no overhead beyond what the spec has.")
	}
	return append(assumed, "Taints, selectors, ports and volumes allow it on this node.")
}
