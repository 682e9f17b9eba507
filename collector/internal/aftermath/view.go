package aftermath

import (
	"cmp"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// podView is one pod in one poll.
type podView struct {
	now time.Time
	// pod is the state's, or a copy of a finished one. source is what the pod source gave, and is only read.
	pod    *snapshot.Pod
	source *polldata.Pod
	// counters is nil unless the cgroups are fresh.
	counters     map[string]polldata.Counters
	readsCgroups bool
	containers   polldata.Index[snapshot.Container]
}

// viewOf returns nil for a pod that has gone. One that has finished still has a view, as a kill can be what ended it.
func viewOf(in *polldata.Inputs, state *snapshot.State, ref snapshot.PodRef, nodeUID string) *podView {
	pod := state.Pod(ref)
	if pod != nil {
		nodeUID = pod.NodeUID
	}
	source := in.SourcePod(nodeUID)
	if pod == nil {
		if source == nil || source.PodRef != ref || source.Status == nil {
			return nil
		}
		pod = new(source.Publish())
	}
	if source == nil {
		source = &polldata.Pod{}
	}
	view := &podView{
		now:          in.Now,
		pod:          pod,
		source:       source,
		readsCgroups: in.Reads(snapshot.SourceCgroups),
		containers:   polldata.IndexContainers(pod.Containers),
	}
	if cgroups := in.Cgroups.IfFresh(); cgroups != nil {
		view.counters = cgroups.Counters
	}
	return view
}

// container returns nil for a name that the pod does not have.
func (v *podView) container(name string) *snapshot.Container {
	if i := v.containers.Of(name); i >= 0 {
		return &v.pod.Containers[i]
	}
	return nil
}

// hasOwnLimit is false for a container that inherits its pod's limit, and for the pod itself.
func (v *podView) hasOwnLimit(name string, limit snapshot.Field) bool {
	container := v.container(name)
	return container != nil && container.Sizes.Desired[limit].IsSet()
}

// containersFitPodMemory reports whether the containers' own memory limits keep the pod from reaching its limit.
// A memory-backed volume outlasts the container that filled it, and a finished pod no longer has all its containers.
func (v *podView) containersFitPodMemory() bool {
	const limit = snapshot.MemoryLimit
	if v.pod.Volumes != nil || v.pod.Status.Finished() {
		return false
	}
	var total snapshot.Amount
	for i := range v.pod.Containers {
		stages := &v.pod.Containers[i].Sizes
		if !stages.Desired[limit].IsSet() {
			return false
		}
		total += max(stages.Desired[limit], sizes.Applied(stages, limit))
	}
	isTooLow := v.pod.Sizes.Desired[limit].IsBelow(total) || sizes.Applied(&v.pod.Sizes, limit).IsBelow(total)
	return !isTooLow && !sizes.AllowsLess(v.pod.Cgroup, limit, total)
}

// cgroupID is that of a container or, with no name, the pod's. It is empty for a container that does not run.
func (v *podView) cgroupID(name string) string {
	if name == "" {
		return v.pod.NodeUID
	}
	if container := v.container(name); container != nil {
		return container.RuntimeID
	}
	return ""
}

// countedResources returns those of which one of the pod's cgroups has given counters in this poll.
func (v *podView) countedResources() (counted polldata.Resources) {
	add := func(cgroupID string) {
		read := v.counters[cgroupID]
		counted.CPU = counted.CPU || read.HasPeriods
		counted.Memory = counted.Memory || read.HasOOMKills
	}
	add(v.pod.NodeUID)
	for i := range v.pod.Containers {
		add(v.pod.Containers[i].RuntimeID)
	}
	return counted
}

// cgroupStart returns when the cgroup of a container, or with no name the pod's, began to count.
func (v *podView) cgroupStart(name string) time.Time {
	if container := v.container(name); container != nil {
		return container.StartedAt
	}
	return v.status().StartedAt
}

func (v *podView) status() *snapshot.PodStatus { return cmp.Or(v.pod.Status, &snapshot.PodStatus{}) }

func (v *podView) isLeaving() bool { return v.pod.Status.Finished() || v.status().Deleting }

// askedAt returns when the open resize was asked for, else the last one, or zero. It is rounded as the status's times are.
func (v *podView) askedAt() time.Time {
	at := v.status().ResizeAskedAt
	if v.pod.Resize != nil {
		at = polldata.Earliest(at, v.pod.Resize.Start)
	}
	return at.Truncate(time.Second)
}

// isHeldBack reports whether the kubelet has not admitted the open resize, so that a new container gets the old size.
func (v *podView) isHeldBack() bool {
	return v.pod.Resize.State(snapshot.Deferred) != nil || v.pod.Resize.State(snapshot.Infeasible) != nil
}

// isWaiting reports whether the open resize is known to have lowered nothing yet.
func (v *podView) isWaiting() bool {
	return v.pod.Resize.IsBlocked() || (v.pod.Resize != nil && v.kernelHasOldLimits())
}

// kernelHasOldLimits reports whether the open resize lowers limits, and the kernel is seen to have none of them yet.
func (v *podView) kernelHasOldLimits() bool {
	hasOld := false
	for _, change := range v.pod.Resize.Changes {
		for _, limit := range snapshot.Limits() {
			if change.Volume != "" || !change.Lowers(limit) {
				continue
			}
			container := v.container(change.Container)
			if v.counters == nil || container == nil || container.Cgroup == nil {
				return false
			}
			if !sizes.RunsAs(limit, change.Old[limit], container.Cgroup.Limits[limit]) {
				return false
			}
			hasOld = true
		}
	}
	return hasOld
}

// latestTime is the latest at which something that this poll shows can be dated. What happens while a resize waits is
// dated before the second in which its new size can apply.
func (v *podView) latestTime() time.Time {
	if v.isWaiting() {
		return v.now.Truncate(time.Second).Add(-time.Second)
	}
	return v.now
}

// appliedAmount returns a request or limit that really applies to a container or, with no name, to the pod. It is
// Unknown while that is not running, and while the kernel allows less than the kubelet says.
func (v *podView) appliedAmount(name string, field snapshot.Field) snapshot.Amount {
	stages, cgroup, isRunning := &v.pod.Sizes, v.pod.Cgroup, v.status().Phase == "Running"
	if name != "" {
		container := v.container(name)
		if container == nil {
			return snapshot.Unknown
		}
		stages, cgroup, isRunning = &container.Sizes, container.Cgroup, container.Running
	}
	amount := stages.Desired[field]
	if open := v.pod.Resize; open != nil && len(open.States) > 0 {
		amount = sizes.Applied(stages, field)
	}
	if !isRunning {
		return snapshot.Unknown
	}
	if field.IsLimit() && (sizes.AllowsLess(cgroup, field, amount) || sizes.PodCgroupLags(v.pod, field)) {
		return snapshot.Unknown
	}
	return amount
}
