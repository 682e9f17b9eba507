package findings

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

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
