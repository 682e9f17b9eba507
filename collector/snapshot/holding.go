package snapshot

import (
	"cmp"
	"slices"
)

// Holding is what the kubelet has set aside for a container or a pod, or can set aside at all.
type Holding struct {
	Devices []DeviceGroup `json:"devices,omitempty"`
	DRA     []DRADevice   `json:"draDevices,omitempty"`
	// CPUs are exclusive logical CPUs.
	CPUs   IDSet         `json:"cpus,omitzero"`
	Memory []MemoryBlock `json:"memory,omitempty"`
}

// IsZero reports whether nothing is held.
func (h Holding) IsZero() bool {
	return len(h.Devices) == 0 && len(h.DRA) == 0 && h.CPUs.IsEmpty() && len(h.Memory) == 0
}

// NUMANodes returns every NUMA node that the holding is known to touch, given State.CPUs.
func (h Holding) NUMANodes(cpus []CPU) (nodes IDSet) {
	for _, id := range h.CPUs.List() {
		nodes = nodes.With(NodeOfCPU(cpus, id))
	}
	for _, block := range h.Memory {
		nodes = nodes.With(block.NUMA)
	}
	for _, group := range h.Devices {
		for _, device := range group.Devices {
			nodes = nodes.With(device.NUMA)
		}
	}
	return nodes
}

// DevicesOf returns the devices of one resource, by ID.
func (h Holding) DevicesOf(resource string) []Device {
	for _, group := range h.Devices {
		if group.Resource == resource {
			return group.Devices
		}
	}
	return nil
}

// DeviceGroup is the devices of one device plugin resource, by ID.
type DeviceGroup struct {
	Resource string   `json:"resource"`
	Devices  []Device `json:"devices"`
	// Omitted counts the devices that JSON has left out of a long list.
	Omitted int `json:"omitted,omitempty"`
}

// Count returns the number of devices, listed or not.
func (g DeviceGroup) Count() int { return len(g.Devices) + g.Omitted }

// Device is one device of a device plugin.
type Device struct {
	ID string `json:"id"`
	// NUMA is empty where the plugin gives no topology.
	NUMA IDSet `json:"numaNodes,omitzero"`
}

// Compare orders devices by ID.
func (d Device) Compare(other Device) int { return cmp.Compare(d.ID, other.ID) }

// DRADevice is a device allocated through a resource claim.
type DRADevice struct {
	Claim   string `json:"claim"`
	Driver  string `json:"driver,omitempty"`
	Pool    string `json:"pool,omitempty"`
	Device  string `json:"device,omitempty"`
	ShareID string `json:"shareId,omitempty"`
	// CDIDevice is set only where an old kubelet names no device.
	CDIDevice string `json:"cdiDevice,omitempty"`
	// AdminAccess is set for a claim that only watches over the device, and takes nothing of it.
	AdminAccess bool `json:"adminAccess,omitempty"`
}

// MemoryBlock is pinned memory or huge pages. Bytes is the total over all of its NUMA nodes.
type MemoryBlock struct {
	Resource string `json:"resource"`
	Bytes    int64  `json:"bytes"`
	NUMA     IDSet  `json:"numaNodes,omitzero"`
}

// Compare orders blocks by resource and then NUMA nodes, which together identify one.
func (b MemoryBlock) Compare(other MemoryBlock) int {
	return cmp.Or(cmp.Compare(b.Resource, other.Resource), b.NUMA.Compare(other.NUMA))
}

// UnavailableDevice is a held device that the kubelet no longer lists as allocatable.
type UnavailableDevice struct {
	Resource string `json:"resource"`
	ID       string `json:"id"`
	Suspicion
}

// Conflict is a set of devices or exclusive CPUs that several unfinished pods hold at once.
type Conflict struct {
	Resource string   `json:"resource"`
	IDs      []string `json:"ids"`
	Pods     []PodRef `json:"pods"`
	Suspicion
}

// HasDevice reports whether some devices, sorted by ID, include one.
func HasDevice(devices []Device, wanted Device) bool {
	_, found := slices.BinarySearchFunc(devices, wanted, Device.Compare)
	return found
}
