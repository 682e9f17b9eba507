package sizes

import "github.com/podresources/podresources-exporter/collector/snapshot"

// Stage is a step on a size's way from the spec to the kernel.
type Stage int

// The stages, in order. snapshot.Sizes has all but the last, which is in a snapshot.Cgroup.
const (
	StageDesired Stage = iota
	StageAllocated
	StageActuated
	StageActual
	StageKernel
)

// Stages lists every Stage.
func Stages() [5]Stage {
	return [5]Stage{StageDesired, StageAllocated, StageActuated, StageActual, StageKernel}
}

// String returns a name such as "allocated".
func (s Stage) String() string {
	return [...]string{"desired", "allocated", "actuated", "actual", "kernel"}[s]
}

// Part is something with a size: a container, a volume or, with neither named, a pod as a whole.
type Part struct {
	Container, Volume string
	Sizes             snapshot.Sizes
	// PodSizes has the limits that a container inherits where it sets none.
	PodSizes snapshot.Sizes
	// Running is also set where no source gives pod status.
	Running   bool
	HasClaims bool
	// MayLackQuota is set where the kubelet does not enforce the CPU limit, as on exclusive CPUs.
	MayLackQuota bool
	// VolumeCap is the pod's memory limit. The kubelet mounts no volume larger than that, or than the node's memory.
	VolumeCap snapshot.Amount
	// KubeletIsApplying is set while the kubelet says that it is applying a resize, or failing to.
	KubeletIsApplying bool
}

// WholePart returns a pod as a whole.
func WholePart(pod *snapshot.Pod) Part {
	return Part{
		Sizes:        pod.Sizes,
		PodSizes:     pod.Sizes,
		Running:      pod.Status == nil || pod.Status.Phase == "Running",
		HasClaims:    pod.Status != nil && pod.Status.HasClaims,
		MayLackQuota: !pod.CPUs.IsEmpty(),
	}
}

// ContainerPart returns one of a pod's containers.
func ContainerPart(pod *snapshot.Pod, container *snapshot.Container) Part {
	part := WholePart(pod)
	part.Container = container.Name
	part.Sizes = container.Sizes
	part.Running = container.Running || pod.Status == nil
	part.MayLackQuota = !container.Holding.CPUs.IsEmpty()
	return part
}

// VolumeParts returns a pod's volumes.
func VolumeParts(pod *snapshot.Pod) (parts []Part) {
	for _, volume := range pod.Volumes {
		parts = append(parts, Part{
			Volume:            volume.Name,
			Sizes:             volume.Sizes,
			PodSizes:          pod.Sizes,
			Running:           true,
			VolumeCap:         volumeCap(pod),
			KubeletIsApplying: pod.Status != nil && snapshot.FindState(pod.Status.Reported, snapshot.InProgress, snapshot.Error) != nil,
		})
	}
	return parts
}

// volumeCap follows pkg/volume/emptydir.
func volumeCap(pod *snapshot.Pod) (limit snapshot.Amount) {
	if pod.Sizes.Desired[snapshot.MemoryLimit].IsSet() {
		return Applied(&pod.Sizes, snapshot.MemoryLimit)
	}
	for i := range pod.Containers {
		limit += max(Applied(&pod.Containers[i].Sizes, snapshot.MemoryLimit), 0)
	}
	return limit
}
