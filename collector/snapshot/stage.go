package snapshot

// Stage is a step on a size's way from the spec to the kernel.
type Stage int

// The stages, in order. Sizes has all but the last, which is in a Cgroup.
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

// InForce returns the amount that the kubelet last gave the runtime, else the one in the status.
func (s *Sizes) InForce(field Field) Amount { return s.Actuated[field].Or(s.Actual[field]) }

// Part is something with a size: a container, a volume or, with neither named, a pod as a whole.
type Part struct {
	Container, Volume string
	Sizes             Sizes
	// PodSizes has the limits that a container inherits where it sets none.
	PodSizes Sizes
	// Running is also set where no source gives pod status.
	Running   bool
	HasClaims bool
	// MayLackQuota is set where the kubelet does not enforce the CPU limit, as on exclusive CPUs.
	MayLackQuota bool
	// VolumeCap is the pod's memory limit. The kubelet mounts no volume larger than that, or than the node's memory.
	VolumeCap Amount
	// KubeletIsApplying is set while the kubelet says that it is applying a resize, or failing to.
	KubeletIsApplying bool
}

// WholePart returns the pod as a whole.
func (p *Pod) WholePart() Part {
	return Part{
		Sizes: p.Sizes, PodSizes: p.Sizes, Running: p.Status == nil || p.Status.Phase == "Running",
		HasClaims: p.Status != nil && p.Status.HasClaims, MayLackQuota: !p.CPUs.IsEmpty(),
	}
}

// ContainerPart returns one of the pod's containers.
func (p *Pod) ContainerPart(container *Container) Part {
	part := p.WholePart()
	part.Container, part.Sizes = container.Name, container.Sizes
	part.Running, part.MayLackQuota = container.Running || p.Status == nil, !container.Holding.CPUs.IsEmpty()
	return part
}

// VolumeParts returns the pod's volumes.
func (p *Pod) VolumeParts() (parts []Part) {
	shared := Part{PodSizes: p.Sizes, Running: true, VolumeCap: p.Sizes.InForce(MemoryLimit)}
	for i := 0; !p.Sizes.Desired[MemoryLimit].IsSet() && i < len(p.Containers); i++ {
		shared.VolumeCap += max(p.Containers[i].Sizes.InForce(MemoryLimit), 0)
	}
	shared.KubeletIsApplying = p.Status != nil && (&Resize{States: p.Status.Reported}).IsBeingApplied()
	for _, volume := range p.Volumes {
		shared.Volume, shared.Sizes = volume.Name, volume.Sizes
		parts = append(parts, shared)
	}
	return parts
}

// Allowance is a normal reason for a stage to have another amount than the stage before it.
type Allowance string

// The allowances.
const (
	AllowRounded    Allowance = "rounded"
	AllowNotRunning Allowance = "not running"
	AllowInherited  Allowance = "inherited from the pod"
	AllowNoQuota    Allowance = "no quota on exclusive CPUs"
	AllowClaim      Allowance = "raised by a claim"
	AllowCapped     Allowance = "capped by the pod's or the node's memory"
	AllowSandboxed  Allowance = "in a sandbox"
	AllowQuotaOff   Allowance = "no quota"
)

// Differs is the one rule for whether two stages differ: an earlier one asked for an amount, and the stage at got
// another. Where the two are unequal and do not differ, it gives the reason if there is one worth telling.
func (p *Part) Differs(field Field, at Stage, asked, got Amount) (differs bool, because Allowance) {
	wholePod := p.Container == "" && p.Volume == ""
	switch {
	case asked == got, asked == Unknown, got == Unknown:
		return false, ""
	case at == StageAllocated:
		return true, ""
	case p.Volume != "" && got.IsSet() && got < asked && (got == p.VolumeCap || !p.KubeletIsApplying):
		return false, AllowCapped
	case at >= StageActual && field.RunsAs(asked, got):
		return false, AllowRounded
	case !p.Running && at != StageKernel && (at == StageActuated || p.Sizes.Allocated[field] != Unknown):
		return false, AllowNotRunning // it takes its allocated size when it starts
	case p.Container != "" && asked == Unset && p.inherits(field, at, got):
		return false, AllowInherited
	case at >= StageActual && field == CPULimit && got == Unset && p.MayLackQuota:
		return false, AllowNoQuota
	case at == StageKernel && wholePod:
		// The pod's cgroup also has room for overhead and init containers, so only too little is wrong.
		return asked.IsSet() && got.IsSet() && got < asked, ""
	case p.HasClaims && (at == StageActual && got > asked || at == StageKernel && field.RunsAs(p.Sizes.Actual[field], got)):
		return false, AllowClaim
	case at == StageActual && field == CPURequest && wholePod:
		return false, AllowRounded // read back from cpu.weight, which is coarse
	case at == StageActual && field == MemoryRequest && got == p.Sizes.Allocated[field]:
		return false, "" // before Kubernetes 1.35 the status copies this from the allocation
	default:
		return true, ""
	}
}

// inherits reports whether a container's limit is its pod's. The kubelet's copies may trail a resize of the pod.
func (p *Part) inherits(field Field, at Stage, got Amount) bool {
	podLimit := p.PodSizes.InForce(field).Or(p.PodSizes.Desired[field])
	if at == StageKernel {
		return field.RunsAs(podLimit, got)
	}
	return field.IsLimit() && (podLimit.IsSet() || p.PodSizes.Desired[field].IsSet())
}
