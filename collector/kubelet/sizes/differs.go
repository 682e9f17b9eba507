package sizes

import "github.com/podresources/podresources-exporter/collector/snapshot"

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
func (p *Part) Differs(field snapshot.Field, at Stage, asked, got snapshot.Amount) (differs bool, because Allowance) {
	wholePod := p.Container == "" && p.Volume == ""
	switch {
	case asked == got, asked == snapshot.Unknown, got == snapshot.Unknown:
		return false, ""
	case at == StageAllocated:
		return true, ""
	case p.Volume != "" && got.IsSet() && got < asked && (got == p.VolumeCap || !p.KubeletIsApplying):
		return false, AllowCapped
	case at >= StageActual && RunsAs(field, asked, got):
		return false, AllowRounded
	case !p.Running && at != StageKernel && (at == StageActuated || p.Sizes.Allocated[field] != snapshot.Unknown):
		return false, AllowNotRunning // it takes its allocated size when it starts
	case p.Container != "" && asked == snapshot.Unset && p.inherits(field, at, got):
		return false, AllowInherited
	case at >= StageActual && field == snapshot.CPULimit && got == snapshot.Unset && p.MayLackQuota:
		return false, AllowNoQuota
	case at == StageKernel && wholePod:
		// The pod's cgroup also has room for overhead and init containers, so only too little is wrong.
		return asked.IsSet() && got.IsSet() && got < asked, ""
	case p.HasClaims && (at == StageActual && got > asked || at == StageKernel && RunsAs(field, p.Sizes.Actual[field], got)):
		return false, AllowClaim
	case at == StageActual && field == snapshot.CPURequest && wholePod:
		return false, AllowRounded // read back from cpu.weight, which is coarse
	case at == StageActual && field == snapshot.MemoryRequest && got == p.Sizes.Allocated[field]:
		return false, "" // before Kubernetes 1.35 the status copies this from the allocation
	default:
		return true, ""
	}
}

// inherits reports whether a container's limit is its pod's. The kubelet's copies may trail a resize of the pod.
func (p *Part) inherits(field snapshot.Field, at Stage, got snapshot.Amount) bool {
	podLimit := Applied(&p.PodSizes, field).Or(p.PodSizes.Desired[field])
	if at == StageKernel {
		return RunsAs(field, podLimit, got)
	}
	return field.IsLimit() && (podLimit.IsSet() || p.PodSizes.Desired[field].IsSet())
}

const (
	quotaStepMillicores  = 10
	minSharesMillicores  = 2
	maxSharesMillicores  = 256_000
	largestPageSizeBytes = 64 << 10
)

// RunsAs reports whether the runtime and the kernel may turn the amount asked into the amount got by rounding alone.
// It follows pkg/kubelet/cm/helpers_linux.go.
func RunsAs(field snapshot.Field, asked, got snapshot.Amount) bool {
	if asked == got {
		return true
	}
	if !got.IsSet() || (field != snapshot.CPURequest && !asked.IsSet()) {
		return false
	}
	switch field {
	case snapshot.CPURequest:
		return got == min(max(asked, minSharesMillicores), maxSharesMillicores)
	case snapshot.CPULimit:
		return got == (asked+quotaStepMillicores-1)/quotaStepMillicores*quotaStepMillicores
	case snapshot.MemoryLimit:
		// The kernel rounds down to whole pages, which are 4, 16 or 64 KiB.
		for page := snapshot.Amount(4 << 10); page <= largestPageSizeBytes; page *= 4 {
			if got == asked/page*page {
				return true
			}
		}
	case snapshot.MemoryRequest:
	}
	return false
}
