package findings

import (
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// whyUnchecked is empty for a container that drift can judge, or that is not running.
func (n *node) whyUnchecked(pod *snapshot.Pod, container *snapshot.Container) snapshot.UncheckedReason {
	switch {
	case !container.Running || !n.looksAtCgroupsOf(pod):
		return ""
	case container.Cgroup == nil && pod.Cgroup != nil && pod.Status.RuntimeClass != "": // only its sandbox has one
		return snapshot.UncheckedSandboxed
	case container.Cgroup == nil:
		return snapshot.UncheckedNotFound
	case n.hasStandInCgroup(pod, container):
		return snapshot.UncheckedSandboxed
	case container.PlacedByPlatform:
		return snapshot.UncheckedExempt
	default:
		return ""
	}
}

// hasStandInCgroup tells the cgroup that gVisor can make for a container: it has no process, and nothing was set in it.
func (n *node) hasStandInCgroup(pod *snapshot.Pod, container *snapshot.Container) bool {
	kernel := container.Cgroup
	if kernel.Limits.HasAmount() {
		return false
	}
	if kernel.HasProcesses != nil {
		return !*kernel.HasProcesses
	}
	// Where processes cannot be seen, as on cgroup v1, it takes another runtime that has applied nothing at all.
	if pod.Status.RuntimeClass == "" {
		return false
	}
	expectedCPUs, pinned := n.expectedCPUs(pod, container)
	otherCPUs := n.runsOnOtherCPUs(container, expectedCPUs, pinned)
	if pinned && !expectedCPUs.IsEmpty() && !otherCPUs {
		return false
	}
	return otherCPUs || sizes.Applied(&container.Sizes, snapshot.CPULimit).IsSet() || sizes.Applied(&container.Sizes, snapshot.MemoryLimit).IsSet()
}

// looksAtCgroupsOf is false for a pod that is leaving.
func (n *node) looksAtCgroupsOf(pod *snapshot.Pod) bool {
	return n.Cgroups.Value != nil && pod.Status != nil && !pod.Status.Deleting
}
