package sizes

import "github.com/podresources/podresources-exporter/collector/snapshot"

// Applied returns the amount that the kubelet last gave the runtime, else the one in the status. It can be rounded,
// inherited from the pod or raised by a claim.
func Applied(sizes *snapshot.Sizes, field snapshot.Field) snapshot.Amount {
	return sizes.Actuated[field].Or(sizes.Actual[field])
}

// StageInForce returns the stage that tells what a part has. The actuated size of a container that is not running is
// stale until it starts again.
func (p *Part) StageInForce(field snapshot.Field) Stage {
	if p.Running && p.Sizes.Actuated[field] != snapshot.Unknown {
		return StageActuated
	}
	return StageActual
}

// Asked returns the amount that the kubelet has taken on, else the one in the spec.
func (p *Part) Asked(field snapshot.Field) snapshot.Amount {
	return p.Sizes.Allocated[field].Or(p.Sizes.Desired[field])
}

// InForce returns what a part has, as a spec would say it: without the runtime's rounding, or what it inherits. It is
// Unknown where only the spec is known.
func (p *Part) InForce(field snapshot.Field) snapshot.Amount {
	at := p.StageInForce(field)
	got := p.Sizes.Actual[field]
	if at == StageActuated {
		got = p.Sizes.Actuated[field]
	}
	if got == snapshot.Unknown {
		return p.Sizes.Allocated[field]
	}
	if differs, _ := p.Differs(field, at, p.Asked(field), got); differs {
		return got
	}
	return p.Asked(field)
}

// SizeInForce returns InForce of each field.
func (p *Part) SizeInForce() (size snapshot.Size) {
	for _, field := range snapshot.Fields() {
		size[field] = p.InForce(field)
	}
	return size
}

// PodCgroupLimit returns the least that a pod's own cgroup must allow, or Unknown. It follows pkg/kubelet/cm/helpers_linux.go.
func PodCgroupLimit(pod *snapshot.Pod, field snapshot.Field) snapshot.Amount {
	if pod.Sizes.Desired[field].IsSet() {
		// The status reads this value back from the cgroup, so it would agree with any drift.
		return pod.Sizes.Actuated[field].Or(Allocated(pod, &pod.Sizes, field))
	}
	var total snapshot.Amount
	for i := range pod.Containers {
		container := &pod.Containers[i]
		limit := Applied(&container.Sizes, field)
		// A container that is not running takes its allocated size when it starts, and its pod should have that already.
		if !container.Running {
			limit = container.Sizes.Allocated[field].Or(container.Sizes.Actual[field]).Or(ifSettled(pod, container.Sizes.Desired[field]))
		}
		if !container.Init && limit.IsSet() {
			total += limit
		}
	}
	return total
}

// Allocated returns an amount that the kubelet has admitted for a pod or one of its containers, or Unknown.
func Allocated(pod *snapshot.Pod, sizes *snapshot.Sizes, field snapshot.Field) snapshot.Amount {
	return sizes.Allocated[field].Or(ifSettled(pod, sizes.Desired[field]))
}

// ifSettled returns a desired amount, which is in force only while no resize is open.
func ifSettled(pod *snapshot.Pod, desired snapshot.Amount) snapshot.Amount {
	if pod.Resize != nil {
		return snapshot.Unknown
	}
	return desired
}

// AllowsLess reports whether a cgroup is known to have a lower limit than an amount. The cgroup may be nil.
func AllowsLess(cgroup *snapshot.Cgroup, limit snapshot.Field, amount snapshot.Amount) bool {
	if cgroup == nil {
		return false
	}
	kernel := cgroup.Limits[limit]
	return kernel.IsSet() && kernel < amount && !RunsAs(limit, amount, kernel)
}

// PodCgroupLags reports whether a pod's own cgroup allows less than the kubelet has given the pod. The kubelet writes it
// only when it resizes a running container (doPodResizeAction in pkg/kubelet/kuberuntime/kuberuntime_manager.go), so a
// limit that is raised while its container is down does not reach it.
func PodCgroupLags(pod *snapshot.Pod, limit snapshot.Field) bool {
	return AllowsLess(pod.Cgroup, limit, PodCgroupLimit(pod, limit))
}
