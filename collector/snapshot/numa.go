package snapshot

import "slices"

// CPU is one logical CPU.
type CPU struct {
	ID int `json:"id"`
	// Core is the lowest ID among the threads of its physical core.
	Core int `json:"core"`
	// L3 is the lowest ID among the CPUs that share its L3 cache, and nil where sysfs does not say.
	L3 *int `json:"l3,omitempty"`
	// Socket is nil where sysfs does not say.
	Socket *int `json:"socket,omitempty"`
	// NUMA is empty where sysfs puts the CPU on no node.
	NUMA IDSet `json:"numaNode,omitzero"`
}

// FindCPU looks a CPU up in State.CPUs, and returns nil for one that is not there.
func FindCPU(cpus []CPU, id int) *CPU {
	if uint(id) < uint(len(cpus)) && cpus[id].ID == id { // as it is while no CPU is offline
		return &cpus[id]
	}
	if i, found := slices.BinarySearchFunc(cpus, id, func(cpu CPU, id int) int { return cpu.ID - id }); found {
		return &cpus[i]
	}
	return nil
}

// NodeOfCPU returns the NUMA node of one of State.CPUs, or the empty set.
func NodeOfCPU(cpus []CPU, id int) IDSet {
	if cpu := FindCPU(cpus, id); cpu != nil {
		return cpu.NUMA
	}
	return IDSet{}
}

// NUMAAccount balances one resource on one NUMA node, in logical CPUs, bytes or devices. A nil figure is unknown.
//
// Each device counts once: one that is attached to two nodes has an account for that pair, and one without topology
// has an account with no node.
type NUMAAccount struct {
	Resource    string `json:"resource"`
	NUMA        IDSet  `json:"numaNodes,omitzero"`
	Allocatable *int64 `json:"allocatable,omitempty"`
	Assigned    *int64 `json:"assigned,omitempty"`
	Free        *int64 `json:"free,omitempty"`
	// HeldElsewhere counts the devices that the kubelet would hand out, and that are not free since they are held under another name.
	HeldElsewhere int64 `json:"heldElsewhere,omitempty"`
}

// FreeCores counts a NUMA node's physical cores whose every thread is allocatable and unassigned.
type FreeCores struct {
	NUMA  IDSet `json:"numaNode,omitzero"`
	Cores int   `json:"cores"`
}

// MemoryGroup is what the Static memory manager remembers of one NUMA node, besides its bytes.
type MemoryGroup struct {
	NUMANode int `json:"numaNode"`
	// Group has the NUMA nodes of the last block that was pinned here. It binds new blocks for as long as Pods has any.
	Group IDSet `json:"group,omitzero"`
	// Pods have a block here, if only that of an init container, which the kubelet does not list.
	Pods []PodRef `json:"pods,omitempty"`
}
