package snapshot

import "time"

// NodeSpec is what the scheduler checks of a Node, besides its resources.
type NodeSpec struct {
	Labels   map[string]string `json:"labels,omitempty"`
	Taints   []Taint           `json:"taints,omitempty"`
	Cordoned bool              `json:"cordoned,omitempty"`
	// HasSwap is set if its status reports some.
	HasSwap bool `json:"hasSwap,omitempty"`
	// ForbidsResizePreemption is set if its podPreemptionPolicy keeps the scheduler from preempting for a resize.
	ForbidsResizePreemption bool `json:"forbidsResizePreemption,omitempty"`
}

// Taint keeps pods off a node, or claims off a DRA device.
type Taint struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Effect string `json:"effect"`
	// Since is zero where the taint has no time.
	Since time.Time `json:"since,omitzero"`
}
