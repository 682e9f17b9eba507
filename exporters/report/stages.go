package report

import (
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// stage is a step on a size's way from the spec to the kernel.
type stage int

const (
	desired stage = iota
	allocated
	actuated
	actual
	kernel
	stageCount
)

func (s stage) String() string {
	return [...]string{"desired", "allocated", "actuated", "actual", "kernel"}[s]
}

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
	volume    string
	sizes     snapshot.Sizes
	cgroup    *snapshot.Cgroup
	drift     []snapshot.Drift
}

func sizedPartsOf(pod *snapshot.Pod) (parts []sized) {
	// Every pod has a cgroup, but it is of interest only beside a pod-level size or when it has drifted.
	if pod.Sizes != (snapshot.Sizes{}) || len(pod.Drift) > 0 {
		parts = append(parts, sized{pod: pod, sizes: pod.Sizes, cgroup: pod.Cgroup, drift: pod.Drift})
	}
	for i := range pod.Containers {
		c := &pod.Containers[i]
		parts = append(parts, sized{pod: pod, container: c, sizes: c.Sizes, cgroup: c.Cgroup, drift: c.Drift})
	}
	for _, volume := range pod.Volumes {
		parts = append(parts, sized{pod: pod, volume: volume.Name, sizes: volume.Sizes})
	}
	return parts
}

func (p sized) label() string {
	switch {
	case p.volume != "":
		return "volume " + p.volume
	case p.container == nil:
		return wholePod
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
		p.sizes.Desired[field], p.sizes.Allocated[field], p.sizes.Actuated[field], p.sizes.Actual[field],
	}}
	if p.cgroup != nil {
		c.amounts[kernel] = p.cgroup.Limits[field]
	}
	before := snapshot.Unknown
	for at := range stageCount {
		got := c.amounts[at]
		switch {
		case at == kernel && p.hasDrifted(field.String()):
			c.parts[at] = true
		case got == snapshot.Unknown:
		case before == snapshot.Unknown || got == before:
			before = got
		case at == kernel && got == c.amounts[actuated]:
			// The status lags, and is marked already.
		default:
			excuse, excused := p.excuse(field, at, before, got)
			if c.parts[at] = !excused; !excused {
				before = got
			} else if excuse != "" && !slices.Contains(c.excuses, excuse) {
				c.excuses = append(c.excuses, excuse)
			}
		}
	}
	return c
}

// excuse reports whether it is normal for a stage to have got after the one before had asked, and why.
func (p sized) excuse(field snapshot.Field, at stage, asked, got snapshot.Amount) (why string, excused bool) {
	switch {
	case at == allocated:
		return "", false
	case field.RunsAs(asked, got):
		return "rounded", true
	case p.container != nil && p.pod.Status != nil && !p.container.Running:
		return "not running", true
	case p.container != nil && asked == snapshot.Unset && p.isPodLimit(field, got):
		return "inherited from the pod", true
	case field == snapshot.CPULimit && got == snapshot.Unset && at >= actual && p.hasExclusiveCPUs():
		return "no quota on exclusive CPUs", true
	case at >= actual && p.pod.Status != nil && p.pod.Status.HasClaims && asked.IsSet() && got > asked:
		return "raised by a claim", true
	case at == actual && field == snapshot.CPURequest && p.container == nil:
		return "rounded", true
	case at == actual && field == snapshot.MemoryRequest && got == p.sizes.Allocated[field]:
		// Before Kubernetes 1.35 the status copies this from the allocation.
		return "", true
	case at == kernel && field == snapshot.CPULimit && got == snapshot.Unset:
		return "no quota", true
	case at == kernel:
		// Drift is the authority here, as it knows of overhead and the whole node, except while it pauses for a resize.
		return "", p.container == nil || !isBeingApplied(p.pod.Resize)
	default:
		return "", false
	}
}

func (p sized) isPodLimit(field snapshot.Field, got snapshot.Amount) bool {
	sizes := p.pod.Sizes
	return field.IsLimit() && slices.ContainsFunc(
		[]snapshot.Size{sizes.Desired, sizes.Allocated, sizes.Actuated, sizes.Actual},
		func(size snapshot.Size) bool { return size[field].IsSet() && field.RunsAs(size[field], got) })
}

func (p sized) hasExclusiveCPUs() bool {
	if p.container != nil {
		return !p.container.Holding.CPUs.IsEmpty()
	}
	return !p.pod.CPUs.IsEmpty()
}

func isBeingApplied(resize *snapshot.Resize) bool {
	return resize != nil && slices.ContainsFunc(resize.States, func(state snapshot.ResizeState) bool {
		return state.Name == snapshot.InProgress || state.Name == snapshot.Error
	})
}

// differencesOf never returns nil, which JSON would spell null.
func differencesOf(pod *snapshot.Pod) []difference {
	differences := []difference{}
	for _, part := range sizedPartsOf(pod) {
		where := difference{Volume: part.volume}
		if part.container != nil {
			where.Container = part.container.Name
		}
		for _, field := range snapshot.Fields() {
			for at, parts := range part.compare(field).parts {
				if parts {
					where.Field, where.Stage = field.String(), stage(at).String()
					differences = append(differences, where)
				}
			}
		}
		if part.hasDrifted("cpuset") {
			where.Field, where.Stage = "cpuset", kernel.String()
			differences = append(differences, where)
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
		if p.container == nil && !c.parts[kernel] && !slices.ContainsFunc(c.amounts[:kernel], snapshot.Amount.IsSet) {
			continue
		}
		row := []cell{plain(settingText(field.String()))}
		for at := range stageCount {
			value := plain(amountText(field, c.amounts[at]))
			switch {
			case c.parts[at]:
				value = cell{value.Text + partsMark, toneWarn}
			case at == kernel && (!field.IsLimit() || p.volume != ""):
				value = cell{}
			case !c.amounts[at].IsSet():
				value.Tone = toneFaint
			}
			row = append(row, value)
		}
		rows = append(rows, append(row, faint(strings.Join(c.excuses, ", "))))
	}
	if p.container != nil && p.cgroup != nil && !p.cgroup.CPUs.IsEmpty() {
		row := make([]cell, 1+stageCount)
		row[0], row[1+kernel] = plain("cpuset"), plain(cpusText(p.cgroup.CPUs))
		if p.hasDrifted("cpuset") {
			row[1+kernel] = cell{cpusText(p.cgroup.CPUs) + partsMark, toneWarn}
		}
		rows = append(rows, row)
	}
	return rows
}
