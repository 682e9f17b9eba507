package snapshot

import (
	"cmp"
	"slices"
	"strings"
)

// DeviceLocation is what sysfs says of a plugin's device.
type DeviceLocation struct {
	Resource string `json:"resource"`
	// ParentID is a PCI address or an IOMMU group.
	ParentID   string `json:"parentId"`
	PCIAddress string `json:"pciAddress"`
	// NUMA is empty where the kernel knows of none.
	NUMA IDSet `json:"numaNodes,omitzero"`
}

// Compare orders locations by resource and ID.
func (l DeviceLocation) Compare(other DeviceLocation) int {
	return cmp.Or(cmp.Compare(l.Resource, other.Resource), cmp.Compare(l.ParentID, other.ParentID))
}

// Locate returns where a device is. The plugin's own NUMA nodes win over those from sysfs.
func (s *State) Locate(resource string, device Device) DeviceLocation {
	location := DeviceLocation{Resource: resource, ParentID: device.ParentID()}
	if i, found := slices.BinarySearchFunc(s.DeviceLocations, location, DeviceLocation.Compare); found {
		location = s.DeviceLocations[i]
	} else if IsPCIAddress(location.ParentID) {
		location.PCIAddress = location.ParentID
	}
	if !device.NUMA.IsEmpty() {
		location.NUMA = device.NUMA
	}
	return location
}

// DeviceShare is a container's fraction of one physical device.
type DeviceShare struct {
	// Resource is the driver for a claim.
	Resource string  `json:"resource"`
	ParentID string  `json:"parentId"`
	Share    float64 `json:"share"`
}

// ChosenGPU is a GPU that HAMi, Volcano or gpushare gave a container, whatever IDs the kubelet did.
type ChosenGPU struct {
	// UUID is the GPU's index for gpushare.
	UUID string `json:"uuid"`
	// CorePercent is 0 where the container has no fixed part of the GPU.
	CorePercent int `json:"corePercent,omitempty"`
}

// ParentOf returns the physical device behind one of a group that the container holds.
func (c *Container) ParentOf(group DeviceGroup, index int) string {
	parent, form := group.Devices[index].Parent(group.Resource)
	switch isUnit := form == MemoryUnit || (form == UnsizedSlice && strings.HasPrefix(group.Resource, "volcano.sh/")); {
	case form == SchedulingSlot && index < len(c.ChosenGPUs):
		return c.ChosenGPUs[index].UUID
	case isUnit && len(c.ChosenGPUs) == 1:
		return c.ChosenGPUs[0].UUID
	default:
		return parent
	}
}

// UnhealthyDevice is a held device that its plugin or driver reports as unhealthy.
type UnhealthyDevice struct {
	// Resource is a plugin's, or a claim's name in the pod after "claim:".
	Resource string `json:"resource"`
	ID       string `json:"id"`
	// Message is the driver's own.
	Message string `json:"message,omitempty"`
}

// KeptResource is what the kubelet keeps for an init container until its pod ends, and does not list.
type KeptResource struct {
	// Container is known for CPUs only.
	Container string `json:"container,omitempty"`
	Resource  string `json:"resource"`
	Count     int64  `json:"count"`
	CPUs      IDSet  `json:"cpus,omitzero"`
}

// DRAPool is the newest generation of the devices that a DRA driver publishes for the node under one name.
type DRAPool struct {
	Driver  string            `json:"driver"`
	Name    string            `json:"name"`
	Devices []PublishedDevice `json:"devices"`
	// Unusable is set while the scheduler skips the pool. Nothing in it is free then.
	Unusable *PoolFault `json:"unusable,omitempty"`
	// UnseenSlices counts those that are either on other nodes or missing. It cannot then be told what is free.
	UnseenSlices int64 `json:"unseenSlices,omitempty"`
	// Outdated has, while slices are missing, the devices that only older generations have. They are in no count.
	Outdated []PublishedDevice `json:"outdated,omitempty"`
	// SharesCounters is set where its devices draw on common capacity, so that holding one can rule out others.
	SharesCounters bool `json:"sharesCounters,omitempty"`
	// Published counts the devices, of which JSON may leave some out. Held and Free are nil where they are unknown.
	Published int  `json:"published"`
	Tainted   int  `json:"tainted,omitempty"`
	Held      *int `json:"held,omitempty"`
	Free      *int `json:"free,omitempty"`
	// Unpublished counts those of Held that are not among Devices, as a network card is not once its pod has it.
	Unpublished int `json:"unpublished,omitempty"`
}

// PoolFault says why the scheduler skips a pool.
type PoolFault struct {
	Reason     PoolFaultReason `json:"reason"`
	Generation int64           `json:"generation"`
	// Slices counts those of that generation, and DeclaredSlices is how many they say that there are.
	Slices         int64 `json:"slices"`
	DeclaredSlices int64 `json:"declaredSlices"`
	// Name is that of the device or the counter set at fault.
	Name string `json:"name,omitempty"`
}

// PoolFaultReason is the kind of a PoolFault.
type PoolFaultReason string

// The reasons.
const (
	PoolSliceCount          PoolFaultReason = "slice_count"
	PoolDuplicateDevice     PoolFaultReason = "duplicate_device"
	PoolDuplicateCounterSet PoolFaultReason = "duplicate_counter_set"
	// PoolUnknownCounter means that a device consumes a counter that no slice declares.
	PoolUnknownCounter PoolFaultReason = "unknown_counter"
)

// PublishedDevice is one device of a ResourceSlice. Whatever its driver does not say is empty.
type PublishedDevice struct {
	Name       string `json:"name"`
	UUID       string `json:"uuid,omitempty"`
	ParentUUID string `json:"parentUuid,omitempty"`
	Product    string `json:"product,omitempty"`
	PCIAddress string `json:"pciAddress,omitempty"`
	NUMA       IDSet  `json:"numaNodes,omitzero"`
	// Partition is set for a part of a device, and Shareable for one whose capacity several claims can have.
	Partition bool `json:"partition,omitempty"`
	Shareable bool `json:"shareable,omitempty"`
	// Taints are those of its driver that keep claims off it. A DeviceTaintRule's are in no slice.
	Taints []Taint `json:"taints,omitempty"`
	// HeldElsewhere is set where the same physical device is held under another name.
	HeldElsewhere bool `json:"heldElsewhere,omitempty"`
	// Free is set only where that is known.
	Free bool `json:"free,omitempty"`
}

// Published returns what its driver says of a held device, or last said while it updates the pool, or nil.
func (s *State) Published(held DRADevice) *PublishedDevice {
	byName := func(device PublishedDevice, name string) int { return cmp.Compare(device.Name, name) }
	for i := range s.DRAPools {
		pool := &s.DRAPools[i]
		if pool.Driver != held.Driver || pool.Name != held.Pool {
			continue
		}
		for _, devices := range [...][]PublishedDevice{pool.Devices, pool.Outdated} {
			if at, found := slices.BinarySearchFunc(devices, held.Device, byName); found {
				return &devices[at]
			}
		}
	}
	return nil
}

// IsResliced reports whether a held device of a plugin is now offered under other IDs.
func (s *State) IsResliced(resource, id string) bool {
	return HasDevice(Holding{Devices: s.Resliced}.DevicesOf(resource), Device{ID: id})
}
