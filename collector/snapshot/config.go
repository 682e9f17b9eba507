package snapshot

import (
	"maps"
	"slices"
	"strings"
)

// KubeletConfig is the part of a running kubelet's configuration that decides what it admits.
type KubeletConfig struct {
	// CPUPolicy is "none" or "static", and MemoryPolicy "None" or "Static".
	CPUPolicy    string            `json:"cpuPolicy"`
	CPUOptions   map[string]string `json:"cpuOptions,omitempty"`
	MemoryPolicy string            `json:"memoryPolicy"`
	// TopologyPolicy is "none", "best-effort", "restricted" or "single-numa-node", and TopologyScope "container" or "pod".
	TopologyPolicy  string            `json:"topologyPolicy"`
	TopologyScope   string            `json:"topologyScope"`
	TopologyOptions map[string]string `json:"topologyOptions,omitempty"`
	// SwapBehavior is "LimitedSwap" where containers may swap.
	SwapBehavior string `json:"swapBehavior,omitempty"`
	// ReservedBytes is the memory of kubeReserved and systemReserved together.
	ReservedBytes int64 `json:"reservedBytes,omitempty"`
	// FeatureGates has those that the configuration sets.
	FeatureGates map[string]bool `json:"featureGates,omitempty"`
}

// CPUOptionsText spells the CPU policy's options as the kubelet's flag does, in the order of their names.
func (c *KubeletConfig) CPUOptionsText() string {
	options := slices.Sorted(maps.Keys(c.CPUOptions))
	for i, name := range options {
		options[i] += "=" + c.CPUOptions[name]
	}
	return strings.Join(options, ",")
}
