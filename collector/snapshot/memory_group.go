package snapshot

// MemoryGroup is what the Static memory manager remembers of one NUMA node, besides its bytes.
type MemoryGroup struct {
	NUMANode int `json:"numaNode"`
	// Group has the NUMA nodes of the last block that was pinned here. It binds new blocks for as long as Pods has any.
	Group IDSet `json:"group,omitzero"`
	// Pods have a block here, if only that of an init container, which the kubelet does not list.
	Pods []PodRef `json:"pods,omitempty"`
}
