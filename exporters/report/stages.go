package report

import (
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

const stageCount = snapshot.StageKernel + 1

// difference is a place where the stages part.
type difference struct {
	Container string `json:"container,omitempty"`
	Volume    string `json:"volume,omitempty"`
	Field     string `json:"field"`
	Stage     string `json:"stage"`
}

// sized is the pod as a whole, one of its containers or one of its volumes.
type sized struct {
	pod       *snapshot.Pod
	container *snapshot.Container
	snapshot.Part
	cgroup *snapshot.Cgroup
	drift  []snapshot.Drift
}

func sizedPartsOf(pod *snapshot.Pod) (parts []sized) {
	// Every pod has a cgroup, but it is of interest only beside a pod-level size or when it has drifted.
	if pod.Sizes != (snapshot.Sizes{}) || len(pod.Drift) > 0 {
		parts = append(parts, sized{pod: pod, Part: pod.WholePart(), cgroup: pod.Cgroup, drift: pod.Drift})
	}
	for i := range pod.Containers {
		c := &pod.Containers[i]
		parts = append(parts, sized{pod: pod, container: c, Part: pod.ContainerPart(c), cgroup: c.Cgroup, drift: c.Drift})
	}
	for i := range pod.Volumes {
		parts = append(parts, sized{pod: pod, Part: pod.VolumePart(&pod.Volumes[i])})
	}
	return parts
}

func (p sized) label() string {
	switch {
	case p.Volume != "":
		return "volume " + p.Volume
	case p.container == nil:
		return words.WholePod
	case p.container.Init:
		return p.container.Name + " (init)"
	default:
		return p.container.Name
	}
}

func (p sized) hasDrifted(setting string) bool {
	return slices.ContainsFunc(p.drift, func(d snapshot.Drift) bool { return d.Setting == setting })
}

// comparison is one field through every stage.
type comparison struct {
	amounts [stageCount]snapshot.Amount
	parts   [stageCount]bool
	// excuses say why amounts that look different are not marked.
	excuses []string
}

// compare sets each known stage against the last one before it that was known and needed no excuse.
func (p sized) compare(field snapshot.Field) comparison {
	c := comparison{amounts: [stageCount]snapshot.Amount{
		p.Sizes.Desired[field], p.Sizes.Allocated[field], p.Sizes.Actuated[field], p.Sizes.Actual[field],
	}}
	if p.cgroup != nil {
		c.amounts[snapshot.StageKernel] = p.cgroup.Limits[field]
	}
	before := snapshot.Unknown
	for at := range stageCount {
		got := c.amounts[at]
		switch {
		case at == snapshot.StageKernel && p.hasDrifted(field.String()):
			c.parts[at] = true
		case got == snapshot.Unknown:
		case before == snapshot.Unknown || got == before:
			before = got
		case at == snapshot.StageKernel && got == c.amounts[snapshot.StageActuated]:
			// The status lags, and is marked already.
		default:
			differs, because := p.differs(field, at, before, got)
			if c.parts[at] = differs; differs {
				before = got
			} else if because != "" && !slices.Contains(c.excuses, string(because)) {
				c.excuses = append(c.excuses, string(because))
			}
		}
	}
	return c
}

// differs leaves the kernel's stage to the drift check, which knows the whole node, except while that pauses for a resize.
func (p sized) differs(field snapshot.Field, at snapshot.Stage, asked, got snapshot.Amount) (bool, snapshot.Allowance) {
	if at == snapshot.StageKernel && p.container != nil && p.container.Unchecked == snapshot.UncheckedSandboxed {
		return false, "in a sandbox"
	}
	differs, because := p.Differs(field, at, asked, got)
	if at != snapshot.StageKernel || because != "" {
		return differs, because
	}
	if field == snapshot.CPULimit && got == snapshot.Unset {
		return false, "no quota"
	}
	return differs && p.container != nil && p.pod.Resize.IsBeingApplied(), ""
}

// differencesOf never returns nil, which JSON would spell null.
func differencesOf(pod *snapshot.Pod) []difference {
	differences := []difference{}
	for _, part := range sizedPartsOf(pod) {
		where := difference{Volume: part.Volume}
		if part.container != nil {
			where.Container = part.container.Name
		}
		for _, field := range snapshot.Fields() {
			for at, parts := range part.compare(field).parts {
				if parts {
					where.Field, where.Stage = field.String(), snapshot.Stage(at).String()
					differences = append(differences, where)
				}
			}
		}
		for _, setting := range [...]string{snapshot.SettingCPUSet, snapshot.SettingMemoryNodes} {
			if part.hasDrifted(setting) {
				where.Field, where.Stage = setting, snapshot.StageKernel.String()
				differences = append(differences, where)
			}
		}
	}
	return differences
}

const partsMark = " *"

func stagesTable(pod *snapshot.Pod) *table {
	t := newTable("Container", "")
	for at := range stageCount {
		t.Header = append(t.Header, at.String())
	}
	t.Header = append(t.Header, "")
	for _, part := range sizedPartsOf(pod) {
		t.addGroup([]cell{plain(part.label())}, part.rows())
	}
	return t
}

func (p sized) rows() (rows [][]cell) {
	for _, field := range snapshot.Fields() {
		c := p.compare(field)
		if p.container == nil && !c.parts[snapshot.StageKernel] && !slices.ContainsFunc(c.amounts[:snapshot.StageKernel], snapshot.Amount.IsSet) {
			continue
		}
		row := []cell{plain(words.Setting(field.String()))}
		for at := range stageCount {
			value := plain(words.Amount(field, c.amounts[at]))
			switch {
			case c.parts[at]:
				value = cell{value.Text + partsMark, toneWarn}
			case at == snapshot.StageKernel && (!field.IsLimit() || p.Volume != ""):
				value = cell{}
			case !c.amounts[at].IsSet():
				value.Tone = toneFaint
			}
			row = append(row, value)
		}
		rows = append(rows, append(row, faint(strings.Join(c.excuses, ", "))))
	}
	if p.container != nil && p.cgroup != nil && !p.cgroup.CPUs.IsEmpty() {
		rows = append(rows, p.kernelRow(snapshot.SettingCPUSet, p.cgroup.CPUs))
	}
	if p.hasDrifted(snapshot.SettingMemoryNodes) && p.cgroup != nil {
		rows = append(rows, p.kernelRow(snapshot.SettingMemoryNodes, p.cgroup.MemoryNodes))
	}
	return rows
}

func (p sized) kernelRow(setting string, ids snapshot.IDSet) []cell {
	row := make([]cell, 1+stageCount)
	row[0], row[1+snapshot.StageKernel] = plain(words.Setting(setting)), plain(words.CPUs(ids))
	if p.hasDrifted(setting) {
		row[1+snapshot.StageKernel] = cell{words.CPUs(ids) + partsMark, toneWarn}
	}
	return row
}
