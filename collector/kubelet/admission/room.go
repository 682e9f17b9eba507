package admission

import (
	"cmp"
	"math"
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/eviction"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// shortage is a Lack with what must be freed to end it, which is more than it shows on a node that is overcommitted.
type shortage struct {
	Lack
	missing int64
}

// reaches reports whether some of a resource serves a NUMA node. With no node, that is the whole machine.
func (m *machine) reaches(node, numa snapshot.IDSet, resource string) bool {
	return node.IsSubsetOf(numa) || (numa.IsEmpty() && (!snapshot.IsDevice(resource) || !m.isAligned(resource)))
}

// freeOn returns the snapshot's figure for a NUMA node, or for the whole machine, in millicores, bytes or devices.
func (m *machine) freeOn(node snapshot.IDSet, resource string) (free int64, known bool) {
	accounts := m.accounts(resource)
	known = accounts != nil || resource != snapshot.ResourceCPU
	for _, account := range accounts {
		figure := account.Free
		if m.empty {
			figure = account.Allocatable
		}
		switch {
		case !m.reaches(node, account.NUMA, resource):
		case figure == nil:
			known = false
		case resource == snapshot.ResourceCPU:
			free += *figure * millicores
		default:
			free += *figure
			if !m.empty {
				free += account.HeldElsewhere // which the kubelet hands out all the same
			}
		}
	}
	return free, known
}

// heldOn returns what a pod has of a resource that would be free on a NUMA node, or on the machine, without it.
func (m *machine) heldOn(pod *snapshot.Pod, node snapshot.IDSet, resource string) (held int64) {
	switch {
	case resource == snapshot.ResourceCPU:
		for _, cpu := range pod.HeldCPUs().List() {
			if m.reaches(node, snapshot.NodeOfCPU(m.CPUs, cpu), resource) {
				held += millicores
			}
		}
	case isMemory(resource):
		for _, block := range pod.Memory {
			if block.Resource == resource && m.reaches(node, block.NUMA, resource) {
				held += block.Bytes
			}
		}
	default:
		devices, _ := m.listedDevices(pod, resource)
		for numa, count := range devices {
			if m.reaches(node, snapshot.NewIDSet(m.ids(numa)...), resource) {
				held += count
			}
		}
	}
	return held
}

// shortages lists what a NUMA node, or the machine, lacks of the pod's pinned resources, and whether each figure is known.
func (m *machine) shortages(node snapshot.IDSet) (lacks []shortage, known bool) {
	known = true
	for _, need := range m.needs {
		free, isKnown := m.freeOn(node, need.Resource)
		known = known && isKnown
		if isKnown && free < need.Amount {
			lacks = append(lacks, shortage{Lack{Resource: need.Resource, Asks: need.Amount, Free: free}, need.Amount - free})
		}
	}
	return lacks, known
}

// judgeNUMANodes also returns the nodes that have room for the whole pod.
func (m *machine) judgeNUMANodes(nodeWide []shortage) (verdicts []NUMAVerdict, withRoom []int) {
	for _, id := range m.numaNodes {
		node := snapshot.NewIDSet(id)
		verdict := NUMAVerdict{NUMANode: id, Lacks: []Lack{}}
		lacks, known := m.shortages(node)
		lacks = append(lacks, nodeWide...)
		for _, lack := range lacks {
			verdict.Lacks = append(verdict.Lacks, lack.Lack)
		}
		for _, group := range m.MemoryGroups {
			if group.NUMANode == id && group.Group.Size() > 1 && has(m.needs, snapshot.ResourceMemory) {
				verdict.GroupedBy = group.Pods
			}
		}
		if known && lacks == nil && verdict.GroupedBy == nil {
			withRoom = append(withRoom, id)
		}
		verdict.MustLeave = append([]snapshot.PodRef{}, m.chooseLeavers(node, lacks, verdict.GroupedBy)...)
		verdicts = append(verdicts, verdict)
	}
	return verdicts, withRoom
}

// chooseLeavers returns some pods that must leave in any case and the others that end each lack, or nil if none would.
// It spares those of a higher priority than the pod that asks.
func (m *machine) chooseLeavers(node snapshot.IDSet, lacks []shortage, certain []snapshot.PodRef) []snapshot.PodRef {
	frees := func(other *snapshot.Pod, i int) int64 {
		if lacks[i].NodeWide {
			return m.counted(other, lacks[i].Resource)
		}
		return m.heldOn(other, node, lacks[i].Resource)
	}
	needs := make([]int64, len(lacks))
	for i, lack := range lacks {
		needs[i] = lack.missing
	}
	var others []*snapshot.Pod
	for _, other := range m.staying() {
		mayLeave := eviction.MayLeave(other) && (other.Status.Priority <= m.pod.priority || other.Status.Deleting)
		switch isCertain := slices.Contains(certain, other.PodRef); {
		case isCertain && !mayLeave:
			return nil
		case isCertain:
			for i := range needs {
				needs[i] -= frees(other, i)
			}
		case mayLeave:
			others = append(others, other)
		}
	}
	more, enough := eviction.Choose(others, needs, frees)
	if !enough {
		return nil
	}
	return sortedPods(append(more, certain...))
}

// whoMustLeave takes the sets that make room on the machine, on one NUMA node or for a memory group, and returns the
// mildest without which the model admits the pod.
func (j *judgement) whoMustLeave(numaNodes []NUMAVerdict) []snapshot.PodRef {
	lacks, _ := j.shortages(snapshot.IDSet{})
	lacks = append(lacks, j.lacks...)
	sets := [][]snapshot.PodRef{j.chooseLeavers(snapshot.IDSet{}, lacks, nil)}
	for _, node := range numaNodes {
		sets = append(sets, node.MustLeave)
	}
	if has(j.needs, snapshot.ResourceMemory) {
		var pinned []snapshot.PodRef
		for _, group := range j.MemoryGroups {
			pinned = append(pinned, group.Pods...)
		}
		sets = append(sets, j.chooseLeavers(snapshot.IDSet{}, lacks, pinned))
	}
	slices.SortStableFunc(sets, func(a, b []snapshot.PodRef) int {
		return cmp.Or(cmp.Compare(j.highestPriority(a), j.highestPriority(b)), cmp.Compare(len(a), len(b)))
	})
	steps := budget(evictionSteps)
	fitsWithout := func(pods []snapshot.PodRef) bool {
		if len(pods) == 0 || !steps.spend(stepsPerPod*len(j.Pods)*len(j.configurations)) {
			return false
		}
		return j.without(pods).judge(j.configurations, 1, &steps).result() == Fits
	}
	i := slices.IndexFunc(sets, fitsWithout)
	if i < 0 {
		return nil
	}
	chosen := sets[i]
	for i := len(chosen) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(chosen), i, i+1); fitsWithout(fewer) {
			chosen = fewer
		}
	}
	return chosen
}

func (m *machine) highestPriority(pods []snapshot.PodRef) int32 {
	highest := int32(math.MinInt32)
	for i := range m.Pods {
		if pod := &m.Pods[i]; pod.Status != nil && slices.Contains(pods, pod.PodRef) {
			highest = max(highest, pod.Status.Priority)
		}
	}
	return highest
}
