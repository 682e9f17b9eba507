package sizes

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const stageCount = StageKernel + 1

// SizedPart is a Part with what the kernel has for it.
type SizedPart struct {
	Part
	// Init is set for an ordinary init container.
	Init bool
	// Cgroup is nil for a volume, and where it was not read.
	Cgroup *snapshot.Cgroup
	Drift  []snapshot.Drift

	sandboxed, resizing bool
}

// SizedParts lists a pod as a whole, its containers and its volumes. Every pod has a cgroup, but the whole is listed
// only where it has a size of its own or has drifted.
func SizedParts(p *snapshot.Pod) (parts []SizedPart) {
	if p.Sizes != (snapshot.Sizes{}) || len(p.Drift) > 0 {
		parts = append(parts, SizedPart{Part: WholePart(p), Cgroup: p.Cgroup, Drift: p.Drift})
	}
	for i := range p.Containers {
		c := &p.Containers[i]
		parts = append(parts, SizedPart{
			Part: ContainerPart(p, c), Init: c.Init, Cgroup: c.Cgroup, Drift: c.Drift,
			sandboxed: c.Unchecked == snapshot.UncheckedSandboxed, resizing: p.Resize.IsBeingApplied(),
		})
	}
	for _, volume := range VolumeParts(p) {
		parts = append(parts, SizedPart{Part: volume})
	}
	return parts
}

// HasDrifted reports whether the kernel disagrees with the kubelet on a setting.
func (p *SizedPart) HasDrifted(setting string) bool {
	return slices.ContainsFunc(p.Drift, func(d snapshot.Drift) bool { return d.Setting == setting })
}

// Comparison is one field of a size at every Stage.
type Comparison struct {
	Amounts [stageCount]snapshot.Amount
	// Differs is set for each stage that differs from the one before it.
	Differs [stageCount]bool
	// Allowances say why unequal amounts do not differ.
	Allowances []Allowance
}

// Compare sets each known stage against the last one before it that was known and needed no allowance.
func (p *SizedPart) Compare(field snapshot.Field) Comparison {
	c := Comparison{Amounts: [stageCount]snapshot.Amount{p.Sizes.Desired[field], p.Sizes.Allocated[field], p.Sizes.Actuated[field], p.Sizes.Actual[field]}}
	if p.Cgroup != nil {
		c.Amounts[StageKernel] = p.Cgroup.Limits[field]
	}
	before := snapshot.Unknown
	for at, got := range c.Amounts {
		switch at := Stage(at); {
		case at == StageKernel && p.HasDrifted(field.String()):
			c.Differs[at] = true
		case got == snapshot.Unknown:
		case before == snapshot.Unknown || got == before:
			before = got
		case at == StageKernel && got == c.Amounts[StageActuated]:
			// The status lags, and is marked already.
		default:
			differs, because := p.differsAt(field, at, before, got)
			c.Differs[at] = differs
			if differs {
				before = got
			} else if because != "" && !slices.Contains(c.Allowances, because) {
				c.Allowances = append(c.Allowances, because)
			}
		}
	}
	return c
}

// differsAt leaves the kernel's stage to the drift check, which knows the whole node, except while that pauses for a resize.
func (p *SizedPart) differsAt(field snapshot.Field, at Stage, asked, got snapshot.Amount) (bool, Allowance) {
	if at == StageKernel && p.sandboxed {
		return false, AllowSandboxed
	}
	differs, because := p.Differs(field, at, asked, got)
	if at != StageKernel || because != "" {
		return differs, because
	}
	if field == snapshot.CPULimit && got == snapshot.Unset {
		return false, AllowQuotaOff
	}
	return differs && p.resizing, ""
}

// Difference is a stage at which a field or a cgroup setting differs from the stage before it.
type Difference struct {
	Container string `json:"container,omitempty"`
	Volume    string `json:"volume,omitempty"`
	Field     string `json:"field"`
	Stage     string `json:"stage"`
}

// Differences lists where a pod's stages differ. It is never nil.
func Differences(pod *snapshot.Pod) []Difference {
	differences := []Difference{}
	for _, part := range SizedParts(pod) {
		add := func(field string, at Stage) {
			differences = append(differences, Difference{part.Container, part.Volume, field, at.String()})
		}
		for _, field := range snapshot.Fields() {
			for at, differs := range part.Compare(field).Differs {
				if differs {
					add(field.String(), Stage(at))
				}
			}
		}
		for _, setting := range [...]string{snapshot.SettingCPUSet, snapshot.SettingMemoryNodes, snapshot.SettingMemoryHigh} {
			if part.HasDrifted(setting) {
				add(setting, StageKernel)
			}
		}
	}
	return differences
}
