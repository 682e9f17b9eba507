package resize

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// lowered is a limit that a resize lowers, or sets where there was none.
type lowered struct {
	// container is empty for the whole pod.
	container string
	limit     snapshot.Amount
	isRunning bool
}

// loweredOfContainers has the containers and sidecars. One with no limit of its own has its pod's.
func (j *judge) loweredOfContainers(field snapshot.Field) (all []lowered) {
	for i := range j.pod.Containers {
		from := withPodLimits(j.inForce.Containers[i], j.inForce.Whole)[field]
		to := withPodLimits(j.Asked.Containers[i], j.Asked.Whole)[field]
		container := &j.pod.Containers[i]
		if isLower(from, to) && (container.Running || !container.Init) {
			all = append(all, lowered{container: container.Name, limit: to, isRunning: container.Running})
		}
	}
	return all
}

func isLower(from, to snapshot.Amount) bool { return to.IsSet() && (to < from || !from.IsSet()) }

func (j *judge) usageOf(container string) snapshot.Usage {
	for _, usage := range j.Usage {
		if usage.Pod == j.pod.PodRef && usage.Container == container {
			return usage
		}
	}
	return snapshot.Usage{}
}

// checkMemoryInUse follows validateMemoryResizeAction in pkg/kubelet/kuberuntime/kuberuntime_manager.go. A container
// that is down, or that restarts, gets no check.
func (j *judge) checkMemoryInUse() *outcome {
	var doubt *outcome
	for _, lower := range j.loweredOfContainers(snapshot.MemoryLimit) {
		if !lower.isRunning || slices.Contains(j.restarts, lower.container) {
			continue
		}
		use := j.usageOf(lower.container).Memory
		if use == nil {
			doubt = unmeasuredMemory(lower.container)
		} else if use.Total >= int64(lower.limit) {
			return heldBack(lower, use)
		}
	}
	ofPod := j.checkPodMemoryInUse()
	if ofPod != nil && (ofPod.verdict == Error || doubt == nil) {
		return ofPod
	}
	return doubt
}

// checkPodMemoryInUse is for the pod's own cgroup, which also has what ended containers have left behind.
func (j *judge) checkPodMemoryInUse() *outcome {
	limit := PodMemoryLimit(j.Asked)
	if !isLower(PodMemoryLimit(j.inForce), limit) {
		return nil
	}
	use := j.usageOf("").Memory
	switch {
	case use == nil:
		return unmeasuredMemory("")
	case use.Total < int64(limit):
		return nil
	case len(j.restarts) == 0:
		return heldBack(lowered{limit: limit}, use)
	}
	// The kubelet stops those containers first. That frees their own memory, and perhaps their files.
	left := use.Total
	for _, name := range j.restarts {
		if freed := j.usageOf(name).Memory; freed != nil {
			left -= freed.Total - freed.Shared - freed.Cache
		}
	}
	if left < int64(limit) {
		return nil
	}
	return unknown(fmt.Sprintf("%s may stay in use through the restart, and the kubelet would then hold back the pod's limit of %s",
		roundedUp(snapshot.MemoryLimit, left), figure(snapshot.MemoryLimit, int64(limit))))
}

// PodMemoryLimit follows ResourceConfigForPod in pkg/kubelet/cm/helpers_linux.go: a pod has none unless each container has.
func PodMemoryLimit(spec sizes.Spec) snapshot.Amount {
	lacksLimit := func(size snapshot.Size) bool { return !size[snapshot.MemoryLimit].IsSet() }
	initLacksLimit := func(init snapshot.FinishedInit) bool { return lacksLimit(init.Largest) }
	someLackLimit := slices.ContainsFunc(spec.Containers, lacksLimit) || slices.ContainsFunc(spec.Pod.Requests.FinishedInit, initLacksLimit)
	if lacksLimit(spec.Whole) && someLackLimit {
		return snapshot.Unset
	}
	return spec.Total(snapshot.MemoryLimit) + snapshot.Amount(spec.Pod.Requests.Overhead.Of(snapshot.ResourceMemory))
}

func unmeasuredMemory(container string) *outcome {
	return unknown("the kubelet holds back a memory limit that is below what is in use, and what " + nameOf(container) + " uses cannot be read")
}

func heldBack(lower lowered, use *snapshot.MemoryUse) *outcome {
	const rounding = 1 << 20 // of a MemoryUse, upwards
	if use.Total-rounding < int64(lower.limit) {
		return unknown("the kubelet holds back a memory limit that what is in use reaches, and " + nameOf(lower.container) + " is within 1Mi of the new one")
	}
	reason := fmt.Sprintf("%s uses %s, which is above the new limit of %s",
		nameOf(lower.container), roundedUp(snapshot.MemoryLimit, use.Total), figure(snapshot.MemoryLimit, int64(lower.limit)))
	if use.Total-use.Cache < int64(lower.limit) {
		reason += ". Of that, " + figure(snapshot.MemoryLimit, use.Cache) + " is page cache, which the kubelet counts too"
	}
	return &outcome{Error, snapshot.CauseMemoryInUse, reason}
}
