package admission

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// machine is what a node has left to hand out. A pod's containers take from it one by one.
type machine struct {
	state *snapshot.State
	nodes []int
	// stocks are in millicores, bytes or devices. Those on a single NUMA node come first.
	stocks []stock
	// empty means that every pod has gone.
	empty bool
}

type stock struct {
	resource string
	numa     snapshot.IDSet
	free     int64
	unknown  bool
}

func newMachine(state *snapshot.State, empty bool) *machine {
	m := &machine{state: state, empty: empty}
	var nodes snapshot.IDSet
	for _, cpu := range state.CPUs {
		nodes = nodes.With(cpu.NUMA)
	}
	for _, account := range state.NUMA {
		free := account.Free
		if empty {
			free = account.Allocatable
		}
		next := stock{resource: account.Resource, numa: account.NUMA, free: ptr.Deref(free, 0), unknown: free == nil}
		if account.Resource == snapshot.ResourceCPU {
			next.free *= 1000
		}
		m.stocks, nodes = append(m.stocks, next), nodes.With(account.NUMA)
	}
	slices.SortStableFunc(m.stocks, func(a, b stock) int { return cmp.Compare(a.numa.Size(), b.numa.Size()) })
	if m.nodes = nodes.List(); len(m.nodes) == 0 { // a kernel without NUMA
		m.nodes = []int{0}
	}
	return m
}

// manages reports whether one of the kubelet's managers hands out a resource.
func (m *machine) manages(resource string) bool {
	if resource == snapshot.ResourceCPU && m.state.Allocatable != nil && !m.state.Allocatable.CPUs.IsEmpty() {
		return true // even while the topology is unknown
	}
	return slices.ContainsFunc(m.stocks, func(s stock) bool { return s.resource == resource })
}

// isAligned reports whether a resource has any topology. If so, the topology manager counts only what has one.
func (m *machine) isAligned(resource string) bool {
	return slices.ContainsFunc(m.stocks, func(s stock) bool { return s.resource == resource && !s.numa.IsEmpty() })
}

func (m *machine) reaches(node int, resource string, numa snapshot.IDSet) bool {
	return numa.Contains(node) || !m.isAligned(resource)
}

func (m *machine) freeOn(node int, resource string) (free int64, known bool) {
	known = resource != snapshot.ResourceCPU || slices.ContainsFunc(m.stocks, func(s stock) bool { return s.resource == resource })
	for _, s := range m.stocks {
		if s.resource == resource && m.reaches(node, resource, s.numa) {
			free, known = free+s.free, known && !s.unknown
		}
	}
	return free, known
}

func (m *machine) take(node int, resource string, amount int64) {
	for i := range m.stocks {
		if s := &m.stocks[i]; s.resource == resource && m.reaches(node, resource, s.numa) {
			taken := min(s.free, amount)
			s.free, amount = s.free-taken, amount-taken
		}
	}
}

// requestsLeft returns what the node's pods have not requested of a resource.
func (m *machine) requestsLeft(resource string) (left int64, known bool) {
	requested, known := m.state.Requested(resource)
	if m.empty {
		requested, known = 0, true
	}
	return max(m.state.NodeAllocatable.Of(resource)-requested, 0), known && m.state.NodeAllocatable != nil
}

// spanners returns the pods whose memory is on this NUMA node and another. The memory manager gives nobody else
// either node alone.
func (m *machine) spanners(node int) (pods []*snapshot.Pod) {
	for _, pod := range m.state.AdmittedBut(nil) {
		if !m.empty && slices.ContainsFunc(pod.Memory, func(block snapshot.MemoryBlock) bool { return block.NUMA.Size() > 1 && block.NUMA.Contains(node) }) {
			pods = append(pods, pod)
		}
	}
	return pods
}

// heldOn returns what a pod has of a resource that would be free on a NUMA node without it.
func (m *machine) heldOn(pod *snapshot.Pod, node int, resource string) (held int64) {
	cpus := pod.CPUs
	for _, kept := range pod.KeptByInit {
		cpus = cpus.With(kept.CPUs)
	}
	for _, cpu := range cpus.UnsortedList() {
		if resource == snapshot.ResourceCPU && m.reaches(node, resource, snapshot.NodeOfCPU(m.state.CPUs, cpu)) {
			held += 1000
		}
	}
	for _, block := range pod.Memory {
		if block.Resource == resource && block.NUMA.Contains(node) {
			held += block.Bytes
		}
	}
	for i := range pod.Containers {
		container := &pod.Containers[i]
		for _, device := range container.Holding.DevicesOf(resource) {
			isGone := slices.ContainsFunc(container.Unavailable, func(gone snapshot.UnavailableDevice) bool { return gone.ID == device.ID })
			if !isGone && m.reaches(node, resource, device.NUMA) {
				held++
			}
		}
		for _, group := range container.Holding.Devices {
			// A list that JSON has cut goes on as it ends.
			if last := len(group.Devices) - 1; group.Resource == resource && last >= 0 && m.reaches(node, resource, group.Devices[last].NUMA) {
				held += int64(group.Omitted)
			}
		}
	}
	return held
}

// threadsInCore is 1 where the topology is unknown.
func (m *machine) threadsInCore() int64 {
	cores := map[int]bool{}
	for _, cpu := range m.state.CPUs {
		cores[cpu.Core] = true
	}
	return int64(max(len(m.state.CPUs)/max(len(cores), 1), 1))
}
