package join

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// isAligned reports whether one NUMA node has all of a holding's CPUs and memory and is among each device's nodes.
// It is nil where that cannot be told.
func isAligned(holding snapshot.Holding, cpus []snapshot.CPU) *bool {
	if holding.IsZero() {
		return nil
	}
	touched := holding.NUMANodes(cpus)
	if touched.IsEmpty() {
		return nil
	}
	pinned := snapshot.Holding{CPUs: holding.CPUs, Memory: holding.Memory}.NUMANodes(cpus)
	aligned := pinned.Size() <= 1 && slices.ContainsFunc(touched.UnsortedList(), func(node int) bool {
		isFar := func(device snapshot.Device) bool { return !device.NUMA.IsEmpty() && !device.NUMA.Contains(node) }
		return (pinned.IsEmpty() || pinned.Contains(node)) &&
			!slices.ContainsFunc(holding.Devices, func(group snapshot.DeviceGroup) bool { return slices.ContainsFunc(group.Devices, isFar) })
	})
	if aligned && slices.ContainsFunc(holding.CPUs.UnsortedList(), func(id int) bool { return snapshot.NodeOfCPU(cpus, id).IsEmpty() }) {
		return nil
	}
	return &aligned
}

// locatedHolding puts each device where it really is: on the NUMA node that sysfs gives, or with the GPU that HAMi chose.
func locatedHolding(container *snapshot.Container, state *snapshot.State) snapshot.Holding {
	holding := container.Holding
	if state.DeviceLocations == nil && container.ChosenGPUs == nil {
		return holding
	}
	holding.Devices = slices.Clone(holding.Devices)
	for i, group := range holding.Devices {
		// One device for each set of nodes says as much as all of them.
		var distinct []snapshot.Device
		for j, device := range group.Devices {
			device.NUMA = state.Locate(group.Resource, device).NUMA
			if chosen := container.ParentOf(group, j); chosen != device.ParentID() {
				device.NUMA = nodesOfSlots(state.Allocatable, group.Resource, chosen)
			}
			if !slices.ContainsFunc(distinct, func(other snapshot.Device) bool { return other.NUMA.Same(device.NUMA) }) {
				distinct = append(distinct, device)
			}
		}
		holding.Devices[i].Devices = distinct
	}
	return holding
}

func nodesOfSlots(allocatable *snapshot.Holding, resource, uuid string) snapshot.IDSet {
	if allocatable == nil {
		return snapshot.IDSet{}
	}
	slots := allocatable.DevicesOf(resource)
	if i, _ := slices.BinarySearchFunc(slots, snapshot.Device{ID: uuid}, snapshot.Device.Compare); i < len(slots) && slots[i].ParentID() == uuid {
		return slots[i].NUMA
	}
	return snapshot.IDSet{}
}
