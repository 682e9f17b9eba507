// Package admission says whether a kubelet would admit a pod, as pure functions of a snapshot.
//
// It follows the kubelet's CPU, memory, device and topology managers, and its check of a node's requests.
package admission

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/eviction"
)

// Result is whether a kubelet would admit a pod.
type Result string

// The results.
const (
	Fits       Result = "fits"
	DoesNotFit Result = "does_not_fit"
	Unknown    Result = "unknown"
)

// Verdict says whether a pod would be admitted with each container on one NUMA node.
type Verdict struct {
	Result Result `json:"result"`
	// FitsOn has the NUMA nodes with room for the whole pod or, where it fits only when spread, those that it would get.
	FitsOn []int `json:"fitsOn"`
	// Never means that it would not fit even with every pod gone.
	Never     bool          `json:"never"`
	NUMANodes []NUMAVerdict `json:"numaNodes"`
	// Obstacles has a sentence for each reason that no figure shows, and Assumptions one for each thing not checked.
	Obstacles   []string `json:"obstacles,omitempty"`
	Assumptions []string `json:"assumptions,omitempty"`
}

// NUMAVerdict says what stands between a whole pod and one NUMA node.
type NUMAVerdict struct {
	NUMANode int    `json:"numaNode"`
	Lacks    []Lack `json:"lacks"`
	// GroupedBy has the pods whose memory ties this node to another, so that no pod gets it alone.
	GroupedBy []snapshot.PodRef `json:"groupedBy,omitempty"`
	// MustLeave are the fewest pods whose leaving would make room. It is empty where none would do, or none is needed.
	MustLeave []snapshot.PodRef `json:"mustLeave"`
}

// HasRoom reports whether nothing is known to stand in the way.
func (v *NUMAVerdict) HasRoom() bool { return len(v.Lacks) == 0 && len(v.GroupedBy) == 0 }

// Lack is a resource of which too little is free, in millicores, bytes or devices.
type Lack struct {
	Resource string `json:"resource"`
	Asks     int64  `json:"asks"`
	Free     int64  `json:"free"`
	// NodeWide is set where the requests on the whole node leave too little, and not the NUMA node.
	NodeWide bool `json:"nodeWide,omitempty"`
}

// Fit judges a pod as the single-numa-node policy would. It goes only by sources that are up.
func Fit(snap *snapshot.Snapshot, pod *snapshot.Pod) Verdict {
	for _, source := range snap.Sources {
		if !source.Up && (source.Name == snapshot.SourcePodResources || source.Name == snapshot.SourceAllocatable) {
			return Verdict{Result: Unknown, FitsOn: []int{}, NUMANodes: []NUMAVerdict{}, Obstacles: []string{
				"The " + string(source.Name) + " source is down, so what is free is unknown. `check` says what to change.",
			}}
		}
	}
	state := snap.State
	if slices.ContainsFunc(snap.Sources, func(source snapshot.Source) bool { return source.Name == snapshot.SourcePods && !source.Up }) {
		state = new(*state)
		state.HasPodStatus = false // the requests of stale pods decide nothing
	}
	verdict := newMachine(state, false).judge(pod)
	if verdict.Result != Fits && newMachine(state, true).judge(pod).Result == DoesNotFit {
		verdict.Result, verdict.Never = DoesNotFit, true
	}
	verdict.Assumptions = append(verdict.Assumptions, assumptions(state, pod)...)
	return verdict
}

func (m *machine) judge(pod *snapshot.Pod) Verdict {
	verdict := Verdict{Result: DoesNotFit, FitsOn: []int{}}
	asks := m.asks(pod)
	nodeWide := m.nodeWideLacks(pod, asks)
	certain := !slices.ContainsFunc(asks, func(ask Ask) bool { return ask.WhyNotPinned == pinningUnknown })
	pinned := slices.DeleteFunc(asks, func(ask Ask) bool { return ask.WhyNotPinned != "" })
	atOnce := peak(pinned)
	var mayHaveRoom bool
	for _, node := range m.nodes {
		onNode, known := m.judgeNode(node, atOnce, nodeWide)
		if onNode.HasRoom() && known {
			verdict.FitsOn = append(verdict.FitsOn, node)
		}
		mayHaveRoom = mayHaveRoom || (onNode.HasRoom() && !known)
		verdict.NUMANodes = append(verdict.NUMANodes, onNode)
	}
	if coreRule := m.breaksWholeCores(pinned); coreRule != "" && demandsWholeCores(m.state) {
		verdict.FitsOn, verdict.Obstacles = []int{}, []string{"This kubelet hands out whole cores only, and " + coreRule + "."}
		return verdict
	} else if coreRule != "" {
		verdict.Assumptions = []string{"The CPU manager's option full-pcpus-only is off. With it the pod would be refused, as " + coreRule + "."}
	}
	verdict.Obstacles = m.groupObstacles(atOnce)
	used, obstacle := m.place(pinned)
	switch {
	case len(nodeWide) > 0:
	case obstacle != "" && len(verdict.FitsOn) > 0:
		verdict.FitsOn, verdict.Obstacles = []int{}, append(verdict.Obstacles, obstacle)
	case obstacle != "":
	case !certain || (mayHaveRoom && len(verdict.FitsOn) == 0):
		verdict.Result, verdict.FitsOn = Unknown, []int{}
		verdict.Obstacles = append(verdict.Obstacles, "The kubelet does not say how much of something that the pod asks for is free.")
	case len(verdict.FitsOn) == 0:
		verdict.Result, verdict.FitsOn = Fits, used.List()
		verdict.Assumptions = append(verdict.Assumptions, "Its containers may be on different NUMA nodes. With the topology manager's scope pod, it would be refused.")
	default:
		verdict.Result = Fits
	}
	return verdict
}

// nodeWideLacks checks the node's ordinary requests, and finds the resources that it does not have at all.
func (m *machine) nodeWideLacks(pod *snapshot.Pod, asks []Ask) (lacks []Lack) {
	for _, request := range ptr.Deref(pod.Requests, snapshot.Requests{}).Desired {
		// The device manager's own count is newer than the Node's, and a kubelet need not count storage.
		if (snapshot.IsDevice(request.Resource) && m.manages(request.Resource)) ||
			(!snapshot.IsDevice(request.Resource) && !snapshot.IsHugePages(request.Resource) && m.state.NodeAllocatable.Of(request.Resource) == 0) {
			continue
		}
		if left, known := m.requestsLeft(request.Resource); known && left < request.Amount {
			lacks = append(lacks, Lack{Resource: request.Resource, Asks: request.Amount, Free: left, NodeWide: true})
		}
	}
	for _, ask := range asks {
		// The memory manager lists each size of huge pages that the node has.
		isAbsent := ask.WhyNotPinned == noPlugin || (snapshot.IsInBytes(ask.Resource) && m.manages(snapshot.ResourceMemory) && !m.manages(ask.Resource))
		if isAbsent && m.state.NodeAllocatable.Of(ask.Resource) == 0 && !slices.ContainsFunc(lacks, func(lack Lack) bool { return lack.Resource == ask.Resource }) {
			lacks = append(lacks, Lack{Resource: ask.Resource, Asks: ask.Amount, NodeWide: true})
		}
	}
	return lacks
}

// judgeNode also reports whether every figure was known.
func (m *machine) judgeNode(node int, pinned snapshot.Quantities, nodeWide []Lack) (verdict NUMAVerdict, known bool) {
	verdict, known = NUMAVerdict{NUMANode: node, Lacks: []Lack{}, MustLeave: []snapshot.PodRef{}}, true
	var spanners []*snapshot.Pod
	for _, need := range pinned {
		if snapshot.IsInBytes(need.Resource) {
			spanners = m.spanners(node)
		}
		free, isKnown := m.freeOn(node, need.Resource)
		if known = known && isKnown; isKnown && free < need.Amount {
			verdict.Lacks = append(verdict.Lacks, Lack{Resource: need.Resource, Asks: need.Amount, Free: free})
		}
	}
	verdict.Lacks = append(verdict.Lacks, nodeWide...)

	frees := func(pod *snapshot.Pod, i int) int64 {
		if verdict.Lacks[i].NodeWide {
			return pod.Counted(verdict.Lacks[i].Resource)
		}
		return m.heldOn(pod, node, verdict.Lacks[i].Resource)
	}
	needs := make([]int64, len(verdict.Lacks))
	for i, lack := range verdict.Lacks {
		needs[i] = lack.Asks - lack.Free
		for _, pod := range spanners {
			needs[i] -= frees(pod, i)
		}
	}
	for _, pod := range spanners {
		verdict.GroupedBy = append(verdict.GroupedBy, pod.PodRef)
	}
	others := slices.DeleteFunc(m.state.AdmittedBut(nil), func(pod *snapshot.Pod) bool { return slices.Contains(spanners, pod) })
	if more, enough := eviction.Choose(others, needs, frees); enough && !slices.ContainsFunc(spanners, func(pod *snapshot.Pod) bool { return !eviction.MayLeave(pod) }) {
		verdict.MustLeave = append(append(verdict.MustLeave, verdict.GroupedBy...), more...)
	}
	return verdict, known
}
