package report

import (
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/text"
	"github.com/podresources/podresources-exporter/internal/words"
)

const stageCount = snapshot.StageKernel + 1

// difference is a place where the stages differ.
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
	differs [stageCount]bool
	// allowances say why amounts that look different are not marked.
	allowances []string
}

// compare sets each known stage against the last one before it that was known and needed no allowance.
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
			c.differs[at] = true
		case got == snapshot.Unknown:
		case before == snapshot.Unknown || got == before:
			before = got
		case at == snapshot.StageKernel && got == c.amounts[snapshot.StageActuated]:
			// The status lags, and is marked already.
		default:
			differs, because := p.differs(field, at, before, got)
			if c.differs[at] = differs; differs {
				before = got
			} else if because != "" && !slices.Contains(c.allowances, string(because)) {
				c.allowances = append(c.allowances, string(because))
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
			for at, differs := range part.compare(field).differs {
				if differs {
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

const differsMark = " *"

func stagesTable(pod *snapshot.Pod) *text.Table {
	t := text.NewTable("Container", "")
	for at := range stageCount {
		t.Header = append(t.Header, at.String())
	}
	t.Header = append(t.Header, "")
	for _, part := range sizedPartsOf(pod) {
		t.AddGroup([]text.Cell{text.Plain(part.label())}, part.rows())
	}
	return t
}

func (p sized) rows() (rows [][]text.Cell) {
	for _, field := range snapshot.Fields() {
		c := p.compare(field)
		if p.container == nil && !c.differs[snapshot.StageKernel] && !slices.ContainsFunc(c.amounts[:snapshot.StageKernel], snapshot.Amount.IsSet) {
			continue
		}
		row := []text.Cell{text.Plain(words.Setting(field.String()))}
		for at := range stageCount {
			value := text.Plain(words.Amount(field, c.amounts[at]))
			switch {
			case c.differs[at]:
				value = text.Warn(value.Text + differsMark)
			case at == snapshot.StageKernel && (!field.IsLimit() || p.Volume != ""):
				value = text.Cell{}
			case !c.amounts[at].IsSet():
				value.Tone = text.ToneFaint
			}
			row = append(row, value)
		}
		rows = append(rows, append(row, text.Faint(strings.Join(c.allowances, ", "))))
	}
	if p.container != nil && p.cgroup != nil && !p.cgroup.CPUs.IsEmpty() {
		rows = append(rows, p.kernelRow(snapshot.SettingCPUSet, p.cgroup.CPUs))
	}
	if p.hasDrifted(snapshot.SettingMemoryNodes) && p.cgroup != nil {
		rows = append(rows, p.kernelRow(snapshot.SettingMemoryNodes, p.cgroup.MemoryNodes))
	}
	return rows
}

func (p sized) kernelRow(setting string, ids snapshot.IDSet) []text.Cell {
	row := make([]text.Cell, 1+stageCount)
	row[0], row[1+snapshot.StageKernel] = text.Plain(words.Setting(setting)), text.Plain(words.CPUs(ids))
	if p.hasDrifted(setting) {
		row[1+snapshot.StageKernel] = text.Warn(words.CPUs(ids) + differsMark)
	}
	return row
}
