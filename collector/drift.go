package collector

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/lifecycle"
	"github.com/podresources/podresources-exporter/collector/internal/source/checkpoint"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const cpusetSetting = "cpuset"

// driftKey includes the kernel's CPUs, so that a kernel that trails a changing shared pool is never confirmed.
type driftKey struct{ cgroup, setting, kernelCPUs string }

// driftCheck compares cgroups with what the kubelet last applied. Where it cannot be sure, it finds nothing.
type driftCheck struct {
	in         *inputs
	suspicions *lifecycle.Suspicions[driftKey]
	// quotasInUse is false on a node whose kubelet has cpuCFSQuota off.
	quotasInUse bool
}

func newDriftCheck(in *inputs, live []*snapshot.Pod, suspicions *lifecycle.Suspicions[driftKey]) *driftCheck {
	check := &driftCheck{in: in, suspicions: suspicions}
	check.quotasInUse = in.cgroups != nil && slices.ContainsFunc(live, func(pod *snapshot.Pod) bool {
		return slices.ContainsFunc(pod.Containers, func(container snapshot.Container) bool {
			kernel := in.cgroups.ByID[container.RuntimeID]
			return kernel != nil && kernel.Limits[snapshot.CPULimit].IsSet()
		})
	})
	return check
}

// check adds a joined pod's cgroups and drift. The source is that pod before the join.
func (d *driftCheck) check(pod, source *snapshot.Pod) {
	if d.in.cgroups == nil || pod.Status == nil {
		return
	}
	pod.Cgroup = d.in.cgroups.ByID[pod.NodeUID]
	for i := range pod.Containers {
		pod.Containers[i].Cgroup = d.in.cgroups.ByID[pod.Containers[i].RuntimeID]
	}
	if isBeingApplied(pod.Resize) || pod.Status.Deleting {
		return
	}
	sized := pod
	if d.in.shown != d.in.trusted {
		sized = new(withCheckpoints(source, d.in.trusted))
		sized.Resize = pod.Resize
	}
	for i := range pod.Containers {
		if container := &pod.Containers[i]; container.Cgroup != nil {
			container.Drift = d.containerDrift(pod, container, sized.Containers[i].Sizes, sized.Sizes)
		}
	}
	if pod.Cgroup != nil {
		pod.Drift = d.podDrift(sized, pod.Cgroup)
	}
}

// podsInDoubt returns the pods whose cgroups must be read on every poll, so that no drift rests on an old reading.
func podsInDoubt(state *snapshot.State) map[string]bool {
	inDoubt := map[string]bool{}
	for i := 0; state != nil && i < len(state.Pods); i++ {
		pod := &state.Pods[i]
		if pod.Resize != nil || pod.Drift != nil || slices.ContainsFunc(pod.Containers, func(c snapshot.Container) bool { return c.Drift != nil }) {
			inDoubt[pod.NodeUID] = true
		}
	}
	return inDoubt
}

func isBeingApplied(resize *snapshot.Resize) bool {
	return resize != nil && slices.ContainsFunc(resize.States, func(state snapshot.ResizeState) bool {
		return state.Name == snapshot.InProgress || state.Name == snapshot.Error
	})
}

func limitFields() [2]snapshot.Field {
	return [2]snapshot.Field{snapshot.CPULimit, snapshot.MemoryLimit}
}

func inForce(sizes snapshot.Sizes, field snapshot.Field) snapshot.Amount {
	return sizes.Actuated[field].Or(sizes.Actual[field])
}

func (d *driftCheck) containerDrift(pod *snapshot.Pod, container *snapshot.Container, sizes, podSizes snapshot.Sizes) (drift []snapshot.Drift) {
	expectedCPUs, pinned := d.expectedCPUs(pod, container)
	for _, field := range limitFields() {
		expected, kernel := inForce(sizes, field), container.Cgroup.Limits[field]
		// The actuated size has the pod's limit as the container's only where pods can be resized as a whole.
		inherited := inForce(podSizes, field).Or(podSizes.Desired[field])
		switch {
		case expected == snapshot.Unknown, kernel == snapshot.Unknown, field.RunsAs(expected, kernel):
		case expected == snapshot.Unset && field.RunsAs(inherited, kernel):
		case pod.Status.HasClaims && field.RunsAs(sizes.Actual[field], kernel):
		case field == snapshot.CPULimit && kernel == snapshot.Unset && (pinned || !d.quotasInUse):
		default:
			drift = append(drift, d.limitDrift(container.RuntimeID, field, expected))
		}
	}
	if kernel := container.Cgroup.CPUs; !expectedCPUs.IsEmpty() && !kernel.IsEmpty() && !d.runsOn(expectedCPUs, kernel) {
		drift = append(drift, snapshot.Drift{
			Setting: cpusetSetting, Expected: snapshot.Cgroup{CPUs: expectedCPUs},
			Suspicion: d.suspicions.Note(driftKey{container.RuntimeID, cpusetSetting, kernel.String()}),
		})
	}
	return drift
}

// expectedCPUs returns the CPUs that a container should run on, if known, and whether they may be pinned ones.
func (d *driftCheck) expectedCPUs(pod *snapshot.Pod, container *snapshot.Container) (cpus snapshot.IDSet, pinned bool) {
	if !container.Holding.CPUs.IsEmpty() {
		return container.Holding.CPUs, true
	}
	manager := d.in.trusted[checkpoint.CPUs]
	if manager == nil {
		// The kubelet's list lacks init containers and pools inside a pod, and whole cores are all that it pins.
		desired := container.Sizes.Desired
		wholeCores := desired[snapshot.CPULimit] == desired[snapshot.CPURequest] && desired[snapshot.CPULimit]%1000 == 0
		return snapshot.IDSet{}, !pod.CPUs.IsEmpty() || (wholeCores && (container.Init || d.in.listing == nil))
	}
	if entry := checkpoint.Entry(manager, pod.NodeUID); entry != nil {
		if cpus := entryNamed(entry.Containers, container.Name).CPUs; !cpus.IsEmpty() {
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
	return expected.Equals(kernel.CPUSet) || (d.in.topology != nil && expected.Intersection(d.in.topology.Online.CPUSet).Equals(kernel.CPUSet))
}

func (d *driftCheck) podDrift(pod *snapshot.Pod, cgroup *snapshot.Cgroup) (drift []snapshot.Drift) {
	for _, field := range limitFields() {
		expected, kernel := podLimit(pod, field), cgroup.Limits[field]
		if expected.IsSet() && kernel.IsSet() && kernel < expected && !field.RunsAs(expected, kernel) {
			drift = append(drift, d.limitDrift(pod.NodeUID, field, expected))
		}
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
		limit := inForce(container.Sizes, field)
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

func (d *driftCheck) limitDrift(cgroup string, field snapshot.Field, expected snapshot.Amount) snapshot.Drift {
	drift := snapshot.Drift{Setting: field.String(), Suspicion: d.suspicions.Note(driftKey{cgroup: cgroup, setting: field.String()})}
	drift.Expected.Limits[field] = expected
	return drift
}
