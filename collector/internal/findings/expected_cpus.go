package findings

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// expectedCPUs returns the CPUs that a container should run on, if known, and whether they may be pinned ones.
func (n *node) expectedCPUs(pod *snapshot.Pod, container *snapshot.Container) (cpus snapshot.IDSet, pinned bool) {
	if !container.Holding.CPUs.IsEmpty() {
		return container.Holding.CPUs, true
	}
	manager := n.Contents[polldata.CPUFile].Value
	if manager == nil {
		// The kubelet's list lacks init containers and pools inside a pod, and whole cores are all that it pins.
		desired := container.Sizes.Desired
		wholeCores := desired[snapshot.CPULimit] == desired[snapshot.CPURequest] && desired[snapshot.CPULimit]%1000 == 0
		return snapshot.IDSet{}, !pod.CPUs.IsEmpty() || (wholeCores && (container.Init || n.Listing.Value == nil))
	}
	if entry := polldata.Entry(manager, pod.NodeUID); entry != nil {
		if cpus := polldata.EntryNamed(entry.Containers, container.Name).CPUs; !cpus.IsEmpty() {
			return cpus, true
		}
	}
	if manager.SharedPool == nil {
		return snapshot.IDSet{}, false
	}
	return *manager.SharedPool, false
}

// runsOn allows for CPUs that have gone off line, which the kernel leaves out.
func (n *node) runsOn(expected, kernel snapshot.IDSet) bool {
	topology := n.Topology.Value
	return expected.Same(kernel) || (topology != nil && expected.Within(topology.Online).Same(kernel))
}

func (n *node) runsOnOtherCPUs(container *snapshot.Container, expected snapshot.IDSet, pinned bool) bool {
	kernel, manager := container.Cgroup.CPUs, n.Contents[polldata.CPUFile].Value
	switch {
	case kernel.IsEmpty() || n.runsOn(expected, kernel):
		return false
	case container.PlacedByPlatform, expected.IsEmpty() && !pinned:
		// The platform's choice is unknown, and an empty pool leaves a container where it was. Neither may take pinned CPUs.
		return manager != nil && !kernel.Without(expected).Within(manager.AssignedCPUs()).IsEmpty()
	default:
		return !expected.IsEmpty()
	}
}

// isPinnedByAnother reports whether a container runs on fewer CPUs than pods may have, and not by the kubelet's choice.
func (n *node) isPinnedByAnother(pod *snapshot.Pod, container *snapshot.Container) bool {
	kernel, all := container.Cgroup.CPUs, n.Cgroups.Value.AllPodsCPUs
	if all.IsEmpty() && n.Topology.Value != nil {
		all = n.Topology.Value.Online
	}
	if kernel.IsEmpty() || kernel.Size() >= all.Size() {
		return false
	}
	manager, allocatable := n.Contents[polldata.CPUFile].Value, n.State.Allocatable
	switch {
	case manager != nil && manager.SharedPool == nil, manager == nil && allocatable != nil && allocatable.CPUs.IsEmpty():
		return true // the policy is none
	case container.PlacedByPlatform:
		expected, _ := n.expectedCPUs(pod, container)
		return !n.runsOn(expected, kernel)
	default:
		// The kernel trails a changing shared pool by some seconds, which is nobody's pinning.
		return slices.ContainsFunc(container.Drift, func(drift snapshot.Drift) bool { return drift.Setting == snapshot.SettingCPUSet && drift.Confirmed })
	}
}
