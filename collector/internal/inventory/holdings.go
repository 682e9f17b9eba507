package inventory

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// without returns what is in a and not in b.
func without(a, b snapshot.Holding) (rest snapshot.Holding) {
	if b.IsZero() {
		return a
	}
	rest.Devices = devicesWithout(a.Devices, b)
	rest.DRA = filter(a.DRA, func(device snapshot.DRADevice) bool { return !slices.Contains(b.DRA, device) })
	rest.CPUs = a.CPUs.Without(b.CPUs)
	rest.Memory = filter(a.Memory, func(block snapshot.MemoryBlock) bool {
		return !slices.ContainsFunc(b.Memory, func(other snapshot.MemoryBlock) bool {
			return block.Resource == other.Resource && block.Bytes == other.Bytes && block.NUMA.Same(other.NUMA)
		})
	})
	return rest
}

func devicesWithout(groups []snapshot.DeviceGroup, other snapshot.Holding) (rest []snapshot.DeviceGroup) {
	for _, group := range groups {
		others := other.DevicesOf(group.Resource)
		devices := filter(group.Devices, func(device snapshot.Device) bool { return !snapshot.HasDevice(others, device) })
		if devices != nil {
			rest = append(rest, snapshot.DeviceGroup{Resource: group.Resource, Devices: devices})
		}
	}
	return rest
}

func filter[T any](values []T, keep func(T) bool) (kept []T) {
	for _, value := range values {
		if keep(value) {
			kept = append(kept, value)
		}
	}
	return kept
}

// keepMissing returns what is seen, with each kind that only fell short of what is held put back, and whether any was.
// A kind that gained something comes from a kubelet that knows its state, and CPUs can shrink in place.
func keepMissing(held, seen snapshot.Holding) (kept snapshot.Holding, fellShort bool) {
	lost := without(held, seen)
	if lost.IsZero() {
		return seen, false
	}
	gained := without(seen, held)
	if lost.Devices != nil && gained.Devices == nil {
		seen.Devices = held.Devices
		fellShort = true
	}
	if lost.DRA != nil && gained.DRA == nil {
		seen.DRA = held.DRA
		fellShort = true
	}
	if lost.Memory != nil && gained.Memory == nil {
		seen.Memory = held.Memory
		fellShort = true
	}
	if !lost.CPUs.IsEmpty() && seen.CPUs.IsEmpty() {
		seen.CPUs = held.CPUs
		fellShort = true
	}
	return seen, fellShort
}

// overlaps reports whether two holdings have a device or a CPU in common.
func overlaps(a, b snapshot.Holding) bool {
	for _, group := range a.Devices {
		others := b.DevicesOf(group.Resource)
		if others != nil && slices.ContainsFunc(group.Devices, func(device snapshot.Device) bool { return snapshot.HasDevice(others, device) }) {
			return true
		}
	}
	return slices.ContainsFunc(a.CPUs.List(), b.CPUs.Contains)
}
