package join

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// addPlacement says of each container that holds something whether it is aligned, and what its exclusive CPUs share.
func addPlacement(state *snapshot.State) {
	cores := newCoreMap(state)
	for pod, container := range snapshot.EachContainer(state.Pods) {
		if !container.Holding.IsZero() {
			addAlignment(pod, container, state)
			container.Isolation = cores.isolationOf(pod, container)
		}
	}
}

// addAlignment asks whether one NUMA node has all of a container's CPUs and memory, and is among each device's nodes.
func addAlignment(pod *snapshot.Pod, container *snapshot.Container, state *snapshot.State) {
	holding := container.Holding
	parts := snapshot.Misalignment{IsPinned: !holding.CPUs.IsEmpty(), Memory: snapshot.Holding{Memory: holding.Memory}.NUMANodes(nil), Devices: deviceNodes(container, state)}
	if !parts.IsPinned && parts.Memory.IsEmpty() && parts.Devices == nil {
		return
	}
	cpus := allowedCPUs(pod, container, state)
	knowsCPUs := len(cpus) > 0
	for _, id := range cpus {
		node := snapshot.NodeOfCPU(state.CPUs, id)
		parts.CPUs = parts.CPUs.With(node)
		knowsCPUs = knowsCPUs && !node.IsEmpty()
	}
	candidates := parts.CPUs.With(parts.Memory)
	isOnOneNode := candidates.Size() <= 1
	if candidates.IsEmpty() && parts.Devices != nil {
		candidates = parts.Devices[0]
	}
	hasEveryDevice := func(node int) bool {
		return !slices.ContainsFunc(parts.Devices, func(nodes snapshot.IDSet) bool { return !nodes.Contains(node) })
	}
	isAligned := isOnOneNode && slices.ContainsFunc(candidates.List(), hasEveryDevice)
	if !isAligned && !candidates.IsEmpty() {
		container.NUMAAligned = new(false)
		container.Misaligned = new(parts)
	} else if knowsCPUs && !holdsUnpublishedDevice(container, state) {
		container.NUMAAligned = new(true)
	}
}

// allowedCPUs returns those that a container may run on. The kernel's word counts too, as something else may pin it.
func allowedCPUs(pod *snapshot.Pod, container *snapshot.Container, state *snapshot.State) []int {
	switch {
	case !container.Holding.CPUs.IsEmpty():
		return container.Holding.CPUs.List()
	case container.Cgroup != nil && !container.Cgroup.CPUs.IsEmpty():
		return container.Cgroup.CPUs.List()
	case pod.Sizes.Desired != (snapshot.Size{}) && !pod.CPUs.IsEmpty():
		return pod.CPUs.List()
	case state.SharedPool != nil:
		return state.SharedPool.List()
	}
	all := make([]int, len(state.CPUs))
	for i := range state.CPUs {
		all[i] = state.CPUs[i].ID
	}
	return all
}

// deviceNodes returns each set of NUMA nodes that one of a container's devices is on: by its plugin or driver, by sysfs,
// or with the GPU that a scheduler chose.
func deviceNodes(container *snapshot.Container, state *snapshot.State) (distinct []snapshot.IDSet) {
	add := func(nodes snapshot.IDSet) {
		if !nodes.IsEmpty() && !slices.ContainsFunc(distinct, nodes.Same) {
			distinct = append(distinct, nodes)
		}
	}
	for _, group := range container.Holding.Devices {
		for i, device := range group.Devices {
			switch {
			case container.ChosenGPUs != nil && container.ParentOf(group, i) != device.ParentID():
				add(nodesOfSlots(state.Allocatable, group.Resource, container.ParentOf(group, i)))
			case device.NUMA.IsEmpty() && state.DeviceLocations != nil:
				add(state.Locate(group.Resource, device).NUMA)
			default:
				add(device.NUMA)
			}
		}
	}
	for _, held := range container.Holding.DRA {
		if device := state.Published(held); device != nil && !held.AdminAccess {
			add(device.NUMA)
		}
	}
	return distinct
}

func nodesOfSlots(allocatable *snapshot.Holding, resource, uuid string) snapshot.IDSet {
	slots := ptr.Deref(allocatable, snapshot.Holding{}).DevicesOf(resource)
	if i, _ := slices.BinarySearchFunc(slots, snapshot.Device{ID: uuid}, snapshot.Device.Compare); i < len(slots) && slots[i].ParentID() == uuid {
		return slots[i].NUMA
	}
	return snapshot.IDSet{}
}

// holdsUnpublishedDevice reports whether a device's NUMA node has gone with it from its slice.
func holdsUnpublishedDevice(container *snapshot.Container, state *snapshot.State) bool {
	return state.DRAPools != nil && slices.ContainsFunc(container.Holding.DRA, func(held snapshot.DRADevice) bool {
		return held.Device != "" && !held.AdminAccess && state.Published(held) == nil
	})
}
