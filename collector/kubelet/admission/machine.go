package admission

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/kubelet/room"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// machine is a node as a question sees it: a snapshot, less what its failing sources gave and the pods that leave.
type machine struct {
	*snapshot.State
	name      string
	down      []snapshot.SourceName
	numaNodes []int
	release   release.Release
	requests  *room.Node
	// leaving has the pods to take for gone. With empty, that is all of them, seen or not.
	leaving []snapshot.PodRef
	empty   bool
}

func newMachine(snap *snapshot.Snapshot) *machine {
	m := &machine{State: new(*snap.State), name: snap.Node}
	for _, source := range snap.Sources {
		if !source.Up {
			m.down = append(m.down, source.Name)
			m.forget(source.Name)
		}
	}
	m.release = release.Parse(m.KubeletVersion)
	m.requests = room.Of(m.State)
	var nodes snapshot.IDSet
	for _, cpu := range m.CPUs {
		nodes = nodes.With(cpu.NUMA)
	}
	for _, account := range m.NUMA {
		nodes = nodes.With(account.NUMA)
	}
	for _, group := range m.MemoryGroups {
		nodes = nodes.With(snapshot.NewIDSet(group.NUMANode))
	}
	m.numaNodes = nodes.List()
	if len(m.numaNodes) == 0 { // a kernel without NUMA
		m.numaNodes = []int{0}
	}
	return m
}

// forget drops the last good data of a source that is down.
func (m *machine) forget(source snapshot.SourceName) {
	switch source {
	case snapshot.SourcePods:
		m.HasPodStatus = false
	case snapshot.SourceNode:
		m.NodeAllocatable = nil
		m.NodeCapacity = nil
		m.NodeSpec = nil
	case snapshot.SourceTopology:
		m.CPUs = nil
	case snapshot.SourceCheckpoints:
		m.SharedPool = nil
		m.MemoryGroups = nil
	case snapshot.SourceConfig:
		m.Config = nil
	default:
	}
}

func (m *machine) without(pods []snapshot.PodRef) *machine {
	other := *m
	other.leaving = pods
	return &other
}

func (m *machine) emptied() *machine {
	other := *m
	other.empty = true
	return &other
}

func (m *machine) leaves(pod snapshot.PodRef) bool { return m.empty || slices.Contains(m.leaving, pod) }

// staying returns the pods on the node that do not leave, admitted or not.
func (m *machine) staying() (pods []*snapshot.Pod) {
	for i := range m.Pods {
		if !m.leaves(m.Pods[i].PodRef) {
			pods = append(pods, &m.Pods[i])
		}
	}
	return pods
}

func (m *machine) knowsRequests() bool { return m.requests.IsKnown || m.empty }

func (m *machine) allNodes() mask { return 1<<len(m.numaNodes) - 1 }

func (m *machine) mask(nodes snapshot.IDSet) (set mask) {
	for i, node := range m.numaNodes {
		if nodes.Contains(node) {
			set |= 1 << i
		}
	}
	return set
}

// cpuNode takes a CPU that is on no NUMA node for one on the first, as the kubelet does.
func (m *machine) cpuNode(cpu snapshot.CPU) mask { return max(m.mask(cpu.NUMA), 1) }

func (m *machine) ids(set mask) []int {
	ids := []int{}
	for i := range set.indexes() {
		ids = append(ids, m.numaNodes[i])
	}
	return ids
}

func (m *machine) describe(set mask) string {
	return "NUMA " + snapshot.NewIDSet(m.ids(set)...).String()
}

func (m *machine) accounts(resource string) (accounts []snapshot.NUMAAccount) {
	for _, account := range m.NUMA {
		if account.Resource == resource {
			accounts = append(accounts, account)
		}
	}
	return accounts
}

// manages reports whether one of the kubelet's managers hands out a resource.
func (m *machine) manages(resource string) bool {
	switch {
	case m.Allocatable == nil:
		return false
	case resource == snapshot.ResourceCPU:
		return !m.Allocatable.CPUs.IsEmpty()
	case isMemory(resource):
		return len(m.Allocatable.Memory) > 0
	default:
		return m.accounts(resource) != nil
	}
}

func (m *machine) pins(pod *Pod, request snapshot.Quantity) bool {
	return (snapshot.IsDevice(request.Resource) || pod.mayPin(request)) && m.manages(request.Resource)
}

// pinned returns the requests of a container that a manager hands out.
func (m *machine) pinned(pod *Pod, container *Container) snapshot.Quantities {
	return slices.DeleteFunc(slices.Clone(container.requests), func(request snapshot.Quantity) bool { return !m.pins(pod, request) })
}

// peak returns the most of each pinned resource that a pod's containers have at once. It follows podGuaranteedCPUs
// in pkg/kubelet/cm/cpumanager/policy_static.go, and its like in the other managers.
func (m *machine) peak(pod *Pod) (most snapshot.Quantities) {
	running := map[string]int64{}
	for i := range pod.containers {
		for _, request := range m.pinned(pod, &pod.containers[i]) {
			atOnce := running[request.Resource] + request.Amount
			if !pod.containers[i].Init {
				running[request.Resource] = atOnce
			}
			at := slices.IndexFunc(most, func(q snapshot.Quantity) bool { return q.Resource == request.Resource })
			if at < 0 {
				at = len(most)
				most = append(most, request)
			}
			most[at].Amount = max(most[at].Amount, atOnce)
		}
	}
	return most
}

// isAligned reports whether any of a resource is on a NUMA node.
func (m *machine) isAligned(resource string) bool {
	return !snapshot.IsDevice(resource) || slices.ContainsFunc(m.accounts(resource), func(account snapshot.NUMAAccount) bool { return !account.NUMA.IsEmpty() })
}
