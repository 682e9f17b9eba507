package admission

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/kubelet/room"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// machine is a node as a question sees it: a snapshot, less what its failing sources gave and the pods that leave.
type machine struct {
	*snapshot.State
	*layout
	name     string
	sources  []snapshot.Source
	down     []snapshot.SourceName
	release  release.Release
	requests *room.Node
	// pod is the one that is asked about. pinned has its containers with only the requests that a manager hands out,
	// and needs the most of each that they have at once.
	pod    *Pod
	pinned []Container
	needs  snapshot.Quantities
	// leaving has the pods to take for gone. With empty, that is all of them, seen or not.
	leaving map[snapshot.PodRef]bool
	empty   bool
	// memo may be nil. layoutText is the layout's part of its keys.
	memo       Memo
	layoutText string
}

func newMachine(snap *snapshot.Snapshot, pod *Pod) *machine {
	m := &machine{State: new(*snap.State), name: snap.Node, sources: snap.Sources, pod: pod}
	for _, source := range snap.Sources {
		if !source.Up {
			m.down = append(m.down, source.Name)
			m.forget(source.Name)
		}
	}
	m.release = release.Parse(m.KubeletVersion)
	m.requests = room.Of(m.State)
	m.layout = newLayout(m.State)
	for _, container := range pod.containers {
		container.requests = slices.DeleteFunc(slices.Clone(container.requests), func(q snapshot.Quantity) bool { return m.whyNotPinned(q) != "" })
		m.pinned = append(m.pinned, container)
	}
	m.needs = peak(m.pinned)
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
	other.leaving = make(map[snapshot.PodRef]bool, len(pods))
	for _, pod := range pods {
		other.leaving[pod] = true
	}
	return &other
}

func (m *machine) emptied() *machine {
	other := *m
	other.empty = true
	return &other
}

func (m *machine) leaves(pod snapshot.PodRef) bool { return m.empty || m.leaving[pod] }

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

// needsSource ends a sentence on an unknown fact, and says what to change.
func (m *machine) needsSource(fact string, source snapshot.SourceName) string {
	return fact + " without the " + string(source) + " source. " + words.SourceRemedy(m.sources, source)
}

// needsPodStatus is needsSource for the pods' requests. Those are unknown with the source up too, from when the kubelet
// lists a new pod until the poll after the watch has brought its status.
func (m *machine) needsPodStatus(fact string) string {
	var without []snapshot.PodRef
	for i := range m.Pods {
		if m.Pods[i].Status == nil {
			without = append(without, m.Pods[i].PodRef)
		}
	}
	if !m.HasPodStatus || without == nil {
		return m.needsSource(fact, snapshot.SourcePods)
	}
	return fact + ", because the exporter has no status yet of " + words.Pods(without) + ". " +
		"That is normal for a second after a pod starts, so ask again. A static pod has none until it has its mirror pod."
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

// peak returns the most of each resource that some containers have at once. It follows podGuaranteedCPUs
// in pkg/kubelet/cm/cpumanager/policy_static.go, and its like in the other managers.
func peak(containers []Container) (most snapshot.Quantities) {
	running := map[string]int64{}
	for _, container := range containers {
		for _, request := range container.requests {
			atOnce := running[request.Resource] + request.Amount
			if !container.Init {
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
