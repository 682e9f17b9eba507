package admission

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// refusal is why the managers turn a pod away.
type refusal struct {
	sentence string
	// exhausted is set for a resource of which the whole node has too little.
	exhausted string
	// namesGroups is set where the sentence is to end with the pods that rule out a memory group of groupWidth.
	namesGroups bool
	groupWidth  int
}

// attempt is one way in which the kubelet's topology, device, CPU and memory managers may take one pod.
type attempt struct {
	*layout
	*trial
	*available
	*chooser
	*work
	// index is the container whose turn it is.
	index int
	// moreReplicas is set where what is left will be used again.
	moreReplicas bool
	// firstAffinity is shared by the attempts on one start, most of which differ only in the devices that they pick.
	firstAffinity *knownAffinity

	// What init containers have left for the next ones to take over. Devices have that in their stocks.
	reusableCPUs   []bool
	reusableMemory map[memoryBlock]int64

	// used has the NUMA nodes that the pod gets, unless chance has a part in that.
	used         mask
	usedByChance bool
}

// subject names who asks, at the start of a sentence.
func (a *attempt) subject() string {
	if len(a.containers) == 1 {
		return "The pod"
	}
	return "Container " + words.Name(a.containers[a.index].Name)
}

// afterOthers is a phrase for a figure from which earlier containers have taken theirs.
func (a *attempt) afterOthers() string {
	if a.index == 0 {
		return ""
	}
	return " once the containers before it have theirs"
}

func (a *attempt) exhausted(subject string, request snapshot.Quantity, free int64) *refusal {
	return &refusal{exhausted: request.Resource, sentence: fmt.Sprintf("%s needs %s, and the node has %s free%s.",
		subject, pinnedAmount(request), amount(request.Resource, free), a.afterOthers())}
}

func amount(resource string, count int64) string {
	return words.Quantity(snapshot.Quantity{Resource: resource, Amount: count})
}

func pinnedAmount(request snapshot.Quantity) string {
	if request.Resource == snapshot.ResourceCPU {
		return words.Counted(int(request.Amount/millicores), "exclusive CPU")
	}
	return words.Quantity(request) + " of " + words.Resource(request.Resource)
}

// begin takes a copy of what earlier replicas have left or, for nil, chooses one way to read the snapshot.
func (a *attempt) begin(start *available) {
	if start == nil {
		start = &available{freeCPUs: a.startCPUs, groups: a.startGroups, stocks: map[string][]stock{}}
		for _, need := range a.needs {
			if possible := a.possibleStocks[need.Resource]; possible != nil {
				start.stocks[need.Resource] = possible[a.choose(int64(len(possible)))]
			}
		}
	}
	a.available = start.forNextPod()
	a.usedByChance = a.startsByChance
	a.reusableCPUs = make([]bool, len(a.freeCPUs))
	a.reusableMemory = map[memoryBlock]int64{}
}

// admit takes the containers one by one, and each one's devices, CPUs and memory in that order. It follows Admit in
// scope_container.go and scope_pod.go of pkg/kubelet/cm/topologymanager. After a doubt its result means nothing.
func (a *attempt) admit() *refusal {
	var chosen affinity
	var refused *refusal
	if a.policy != policyNone && a.scope == scopePod {
		chosen, refused = a.alignOnce("The pod", a.podScopeNeeds())
	}
	for i, container := range a.containers {
		a.spend(stepsPerContainer + stepsPerCPU*len(a.freeCPUs))
		if refused != nil || a.doubt != "" {
			break
		}
		a.index = i
		if a.policy != policyNone && a.scope == scopeContainer {
			chosen, refused = a.alignOnce(a.subject(), container.requests)
		}
		if refused == nil {
			refused = a.allocate(container.requests, chosen)
		}
	}
	return refused
}

// knownAffinity is the first choice of NUMA nodes on a start, once it is known to depend on nothing else.
type knownAffinity struct {
	affinity
	isKnown, isByChance bool
}

// alignOnce is align, without repeating the work of an earlier attempt.
func (a *attempt) alignOnce(subject string, requests snapshot.Quantities) (affinity, *refusal) {
	if first := a.firstAffinity; a.index == 0 && first.isKnown {
		a.usedByChance = first.isByChance
		return first.affinity, nil
	}
	chosen, refused := a.align(subject, requests)
	if a.index == 0 && refused == nil && !a.hasChosen() {
		*a.firstAffinity = knownAffinity{affinity: chosen, isKnown: true, isByChance: a.usedByChance}
	}
	return chosen, refused
}

// podScopeNeeds leaves out, before 1.38, the huge pages that only init containers and sidecars ask for.
func (a *attempt) podScopeNeeds() snapshot.Quantities {
	return slices.DeleteFunc(slices.Clone(a.needs), func(need snapshot.Quantity) bool {
		isAskedByApp := slices.ContainsFunc(a.containers, func(c Container) bool {
			return !c.Init && !c.Sidecar && has(c.requests, need.Resource)
		})
		return isMemory(need.Resource) && !isAskedByApp && !a.kubeletHas(release.PodScopeCountsInitHugePages)
	})
}

// kubeletHas reports whether the kubelet behaves in a way. While its release is unknown, both are tried.
func (a *attempt) kubeletHas(behavior release.Behavior) bool {
	if a.release == release.Unknown {
		return a.choose(2) == 1
	}
	return a.release.Has(behavior)
}

func (a *attempt) allocate(requests snapshot.Quantities, chosen affinity) *refusal {
	for _, request := range requests {
		if snapshot.IsDevice(request.Resource) {
			if refused := a.allocateDevices(request, chosen.nodes); refused != nil {
				return refused
			}
		}
	}
	if cpus := requests.Of(snapshot.ResourceCPU); cpus > 0 {
		if refused := a.allocateCPUs(int(cpus/millicores), chosen.nodes); refused != nil {
			return refused
		}
	}
	if memory := memoryOf(requests); len(memory) > 0 {
		return a.allocateMemory(memory, chosen)
	}
	return nil
}
