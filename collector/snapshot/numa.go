package snapshot

import "slices"

// CPU is one logical CPU.
type CPU struct {
	ID int `json:"id"`
	// Core is the lowest ID among the threads of its physical core.
	Core int `json:"core"`
	// Socket is nil where sysfs does not say.
	Socket *int `json:"socket,omitempty"`
	// NUMA is empty where sysfs puts the CPU on no node.
	NUMA IDSet `json:"numaNode,omitzero"`
}

// NodeOfCPU looks a CPU up in State.CPUs, and returns its NUMA node or the empty set.
func NodeOfCPU(cpus []CPU, id int) IDSet {
	if i, found := slices.BinarySearchFunc(cpus, id, func(cpu CPU, id int) int { return cpu.ID - id }); found {
		return cpus[i].NUMA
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
}

// FreeCores counts a NUMA node's physical cores whose every thread is allocatable and unassigned.
type FreeCores struct {
	NUMA  IDSet `json:"numaNode,omitzero"`
	Cores int   `json:"cores"`
}
