package findings

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func driftIsCurrent(n *node) bool {
	return n.Cgroups.Fresh && n.Pods.Fresh && !n.Listing.IsStale() &&
		!slices.ContainsFunc(n.Contents[:], polldata.Reading[snapshot.CheckpointContents].IsStale)
}

// driftCheck compares cgroups with what the kubelet last applied. Where it cannot be sure, it finds nothing.
type driftCheck struct {
	*node
	suspect suspectFunc
	// quotasInUse is false on a node whose kubelet has cpuCFSQuota off.
	quotasInUse bool
}

func findDrift(n *node, suspect suspectFunc) []snapshot.Finding {
	check := driftCheck{node: n, suspect: suspect, quotasInUse: slices.ContainsFunc(n.State.Pods, hasQuota)}
	for i := range n.State.Pods {
		pod := &n.State.Pods[i]
		if pod.Status == nil || pod.Status.Deleting || n.Cgroups.Value == nil {
			continue
		}
		paused := pod.Resize.IsBeingApplied()
		for j := range pod.Containers {
			container := &pod.Containers[j]
			container.Unchecked = check.whyUnchecked(pod, container)
			if container.Cgroup == nil || container.Unchecked == snapshot.UncheckedSandboxed {
				continue
			}
			if !paused {
				container.Drift = check.containerDrift(pod, container)
			}
			if check.isPinnedByAnother(pod, container) {
				container.KernelCPUs = container.Cgroup.CPUs
			}
		}
		if pod.Cgroup != nil && !paused {
			pod.Drift = check.podDrift(pod)
		}
	}
	return driftFindings(n.State.Pods)
}

// hasQuota counts the pod's own, which is left when a reload of systemd takes every container's.
func hasQuota(pod snapshot.Pod) bool {
	isLimited := func(cgroup *snapshot.Cgroup) bool { return cgroup != nil && cgroup.Limits[snapshot.CPULimit].IsSet() }
	return isLimited(pod.Cgroup) || slices.ContainsFunc(pod.Containers, func(container snapshot.Container) bool { return isLimited(container.Cgroup) })
}

func limitFields() [2]snapshot.Field {
	return [2]snapshot.Field{snapshot.CPULimit, snapshot.MemoryLimit}
}

func (d *driftCheck) containerDrift(pod *snapshot.Pod, container *snapshot.Container) (drift []snapshot.Drift) {
	expectedCPUs, pinned := d.expectedCPUs(pod, container)
	part := pod.ContainerPart(container)
	part.MayLackQuota = pinned || !d.quotasInUse
	for _, field := range limitFields() {
		expected := container.Sizes.InForce(field)
		// The platform adds a quota for the CPUs that it shares out, or moves the limit into an annotation.
		if field != snapshot.CPULimit || !container.PlacedByPlatform || (!pinned && expected.IsSet()) {
			drift = d.compareLimit(drift, container.RuntimeID, &part, field, expected, container.Cgroup)
		}
	}
	// A key has the kernel's set, so that a kernel that trails a changing shared pool is never confirmed.
	note := func(setting string, kernel snapshot.IDSet, expected snapshot.Cgroup) {
		if suspicion, shown := d.suspect(key{container.RuntimeID, setting, kernel.String()}); shown {
			drift = append(drift, snapshot.Drift{Setting: setting, Expected: expected, Suspicion: suspicion})
		}
	}
	if d.runsOnOtherCPUs(container, expectedCPUs, pinned) {
		note(snapshot.SettingCPUSet, container.Cgroup.CPUs, snapshot.Cgroup{CPUs: expectedCPUs})
	}
	expected := snapshot.Holding{Memory: container.Holding.Memory}.NUMANodes(nil)
	if kernel := container.Cgroup.MemoryNodes; !expected.IsEmpty() && !kernel.IsEmpty() && !kernel.Same(expected) {
		note(snapshot.SettingMemoryNodes, kernel, snapshot.Cgroup{MemoryNodes: expected})
	}
	return drift
}

func (d *driftCheck) runsOnOtherCPUs(container *snapshot.Container, expected snapshot.IDSet, pinned bool) bool {
	kernel, manager := container.Cgroup.CPUs, d.Contents[polldata.CPUFile].Value
	switch {
	case kernel.IsEmpty() || d.runsOn(expected, kernel):
		return false
	case container.PlacedByPlatform, expected.IsEmpty() && !pinned:
		// The platform's choice is unknown, and an empty pool leaves a container where it was. Neither may take pinned CPUs.
		return manager != nil && !kernel.Without(expected).Within(manager.AssignedCPUs()).IsEmpty()
	default:
		return !expected.IsEmpty()
	}
}

// compareLimit appends the drift of one limit, if there is any.
func (d *driftCheck) compareLimit(drift []snapshot.Drift, id string, part *snapshot.Part, field snapshot.Field, expected snapshot.Amount, kernel *snapshot.Cgroup) []snapshot.Drift {
	if differs, _ := part.Differs(field, snapshot.StageKernel, expected, kernel.Limits[field]); !differs {
		return drift
	}
	suspicion, shown := d.suspect(key{id, field.String()})
	if !shown {
		return drift
	}
	found := snapshot.Drift{Setting: field.String(), Suspicion: suspicion}
	found.Expected.Limits[field] = expected
	return append(drift, found)
}

// expectedCPUs returns the CPUs that a container should run on, if known, and whether they may be pinned ones.
func (d *driftCheck) expectedCPUs(pod *snapshot.Pod, container *snapshot.Container) (cpus snapshot.IDSet, pinned bool) {
	if !container.Holding.CPUs.IsEmpty() {
		return container.Holding.CPUs, true
	}
	manager := d.Contents[polldata.CPUFile].Value
	if manager == nil {
		// The kubelet's list lacks init containers and pools inside a pod, and whole cores are all that it pins.
		desired := container.Sizes.Desired
		wholeCores := desired[snapshot.CPULimit] == desired[snapshot.CPURequest] && desired[snapshot.CPULimit]%1000 == 0
		return snapshot.IDSet{}, !pod.CPUs.IsEmpty() || (wholeCores && (container.Init || d.Listing.Value == nil))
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
func (d *driftCheck) runsOn(expected, kernel snapshot.IDSet) bool {
	topology := d.Topology.Value
	return expected.Same(kernel) || (topology != nil && expected.Within(topology.Online).Same(kernel))
}

func (d *driftCheck) podDrift(pod *snapshot.Pod) (drift []snapshot.Drift) {
	part := pod.WholePart()
	for _, field := range limitFields() {
		drift = d.compareLimit(drift, pod.NodeUID, &part, field, podLimit(pod, field), pod.Cgroup)
	}
	return drift
}

// podLimit returns the least that a pod's cgroup must allow, or Unknown.
func podLimit(pod *snapshot.Pod, field snapshot.Field) snapshot.Amount {
	if pod.Sizes.Desired[field].IsSet() {
		// The status reads this value back from the cgroup, so it would agree with any drift.
		return pod.Sizes.Actuated[field].Or(pod.Sizes.Allocated[field]).Or(settledOnly(pod, pod.Sizes.Desired[field]))
	}
	var total snapshot.Amount
	for i := range pod.Containers {
		container := &pod.Containers[i]
		limit := container.Sizes.InForce(field)
		// A container that is not running takes its allocated size when it starts, and its pod has that already.
		if !container.Running {
			limit = container.Sizes.Allocated[field].Or(container.Sizes.Actual[field]).Or(settledOnly(pod, container.Sizes.Desired[field]))
		}
		if !container.Init && limit.IsSet() {
			total += limit
		}
	}
	return total
}

// settledOnly returns a desired amount, which is in force only while no resize is open.
func settledOnly(pod *snapshot.Pod, desired snapshot.Amount) snapshot.Amount {
	if pod.Resize != nil {
		return snapshot.Unknown
	}
	return desired
}
