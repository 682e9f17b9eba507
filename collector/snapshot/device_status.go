package snapshot

import (
	"slices"
	"strings"
)

// DeviceFault says what is wrong with a device. It is empty where nothing is known to be.
type DeviceFault string

// The faults. Only an idle device is lost, and only a held one is unavailable, unhealthy or in conflict.
const (
	FaultLost        DeviceFault = "lost"
	FaultUnavailable DeviceFault = "unavailable"
	FaultUnhealthy   DeviceFault = "unhealthy"
	FaultConflict    DeviceFault = "conflict"
	FaultTainted     DeviceFault = "tainted"
)

// FaultyDevice is a held device with a fault.
type FaultyDevice struct {
	// Resource is a plugin's resource or, with a Pool, a DRA driver.
	Resource, Pool string
	// ID is empty where the status does not tell which of several claimed devices it means.
	ID    string
	Fault DeviceFault
}

// FaultyDevices returns the container's unhealthy devices, and then its unavailable ones. One device can be both.
func (c *Container) FaultyDevices() (faulty []FaultyDevice) {
	for _, device := range c.Unhealthy {
		faulty = append(faulty, c.heldAs(device)...)
	}
	for _, device := range c.Unavailable {
		faulty = append(faulty, FaultyDevice{Resource: device.Resource, ID: device.ID, Fault: FaultUnavailable})
	}
	return faulty
}

// heldAs finds a device of the container's status among those that it holds.
func (c *Container) heldAs(device UnhealthyDevice) (faulty []FaultyDevice) {
	if !IsClaim(device.Resource) {
		return []FaultyDevice{{Resource: device.Resource, ID: device.ID, Fault: FaultUnhealthy}}
	}
	// The status names a DRA device by its CDI name, which usually ends in its own.
	for _, held := range c.Holding.DRA {
		if held.Device != "" && (strings.HasSuffix(device.ID, held.Device) || len(c.Holding.DRA) == 1) {
			faulty = append(faulty, FaultyDevice{held.Driver, held.Pool, held.Device, FaultUnhealthy})
		}
	}
	if faulty == nil {
		for _, held := range c.Holding.DRA {
			faulty = append(faulty, FaultyDevice{Resource: held.Driver, Pool: held.Pool, Fault: FaultUnhealthy})
		}
	}
	return faulty
}

// FaultOf returns what is wrong with the container's devices of one resource or DRA driver.
func (s *State) FaultOf(pod PodRef, c *Container, resource string) DeviceFault {
	for _, device := range slices.Concat(s.DevicesInConflict(pod, c), c.FaultyDevices()) {
		if device.Resource == resource {
			return device.Fault
		}
	}
	for _, held := range c.Holding.DRA {
		if published := s.Published(held); held.Driver == resource && published != nil && published.Taints != nil {
			return FaultTainted
		}
	}
	return ""
}

// Availability says whether a new pod could have a device that has no listed holder.
type Availability string

// The answers.
const (
	// HolderUnknown means that a source is down, or that the kubelet may keep the device for an init container.
	HolderUnknown Availability = "holder unknown"
	Free          Availability = "free"
	// MayOverlap is for a DRA device that may share capacity with a held one.
	MayOverlap Availability = "may overlap a held one"
	// HeldElsewhere means that the same physical device is held under another name.
	HeldElsewhere Availability = "held under another name"
	// PoolUnusable is for a DRA device whose pool the scheduler skips.
	PoolUnusable Availability = "its pool is unusable"
	// PoolPartlySeen is for a DRA device of whose pool it cannot be told whether the scheduler skips it.
	PoolPartlySeen Availability = "its pool is seen only in part"
	NotFree        Availability = "not free"
)

// AvailabilityOf answers for the devices that a plugin offers and no container is listed with, unless IsHeldElsewhere.
func (s *Snapshot) AvailabilityOf(resource string) Availability {
	if !s.KnowsFree() || s.IsKeptByInit(resource) ||
		slices.ContainsFunc(s.NUMA, func(account NUMAAccount) bool { return account.Resource == resource && account.Free == nil }) ||
		slices.ContainsFunc(s.HeldElsewhere, func(group DeviceGroup) bool { return group.Resource == resource && group.Omitted > 0 }) {
		return HolderUnknown
	}
	return Free
}

// IsKeptByInit reports whether the kubelet keeps some of a resource for an init container.
func (s *State) IsKeptByInit(resource string) bool {
	isOfResource := func(kept KeptResource) bool { return kept.Resource == resource }
	return slices.ContainsFunc(s.Pods, func(pod Pod) bool { return slices.ContainsFunc(pod.KeptByInit, isOfResource) })
}

// IsHeldElsewhere reports whether a plugin's device is held under another name.
func (s *State) IsHeldElsewhere(resource, id string) bool {
	return HasDevice(Holding{Devices: s.HeldElsewhere}.DevicesOf(resource), Device{ID: id})
}

// AvailabilityIn answers for a device of a DRA pool that no container is listed with.
func (s *Snapshot) AvailabilityIn(pool *DRAPool, device *PublishedDevice) Availability {
	switch {
	case pool.Held == nil || !s.KnowsHolders() || !s.IsUp(SourceSlices):
		return HolderUnknown
	case pool.Unusable != nil:
		return PoolUnusable
	case device.Free:
		return Free
	case device.HeldElsewhere:
		return HeldElsewhere
	case pool.UnseenSlices > 0 && device.Taints == nil:
		return PoolPartlySeen
	case pool.Free == nil && device.Taints == nil:
		return MayOverlap
	default:
		return NotFree
	}
}

// FreeDeviceIDs names up to limit of an account's free devices, or none where a holder's list may hide one.
func (s *Snapshot) FreeDeviceIDs(account NUMAAccount, limit int) []string {
	ids := []string{}
	if account.Free == nil || *account.Free == 0 || s.AvailabilityOf(account.Resource) != Free {
		return ids
	}
	held := map[string]bool{}
	for _, container := range EachContainer(s.Pods) {
		for _, device := range container.Holding.DevicesOf(account.Resource) {
			held[device.ID] = true
		}
	}
	for _, device := range s.Allocatable.DevicesOf(account.Resource) {
		isFree := !held[device.ID] && !s.IsHeldElsewhere(account.Resource, device.ID)
		if isFree && device.NUMA.Same(account.NUMA) && len(ids) < limit {
			ids = append(ids, device.ID)
		}
	}
	return ids
}
