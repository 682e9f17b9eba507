package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// stock is the part of a resource that is on one set of NUMA nodes, in millicores, bytes or devices.
type stock struct {
	numa        mask
	total, free int64
}

// amountsOn adds up the stocks that are on any of some NUMA nodes.
func amountsOn(stocks []stock, nodes mask) (total, free int64) {
	for _, s := range stocks {
		if s.numa&nodes != 0 {
			total, free = total+s.total, free+s.free
		}
	}
	return total, free
}

// available is what the managers have left, of the resources that one pod asks for.
type available struct {
	// freeCPUs is parallel to State.CPUs.
	freeCPUs []bool
	// cpuDoubt is set once it is not known which CPUs are the free ones.
	cpuDoubt string
	// stocks has the devices, and the memory with one stock for each NUMA node.
	stocks map[string][]stock
	// groups has, for each NUMA node, the nodes of the memory that is pinned on it.
	groups []mask
}

func (r *available) clone() *available {
	other := &available{slices.Clone(r.freeCPUs), r.cpuDoubt, maps.Clone(r.stocks), slices.Clone(r.groups)}
	for resource, stocks := range other.stocks {
		other.stocks[resource] = slices.Clone(stocks)
	}
	return other
}

// refusal is why the managers turn a pod away.
type refusal struct {
	sentence string
	// exhausted is set for a resource of which the whole node has too little.
	exhausted string
}

// attempt is one way in which the kubelet's topology, device, CPU and memory managers may take one pod.
type attempt struct {
	*machine
	configuration
	*available
	*chooser
	pod *Pod
	// needs is the pod's peak, and index the container whose turn it is.
	needs snapshot.Quantities
	index int
	// moreReplicas is set where the room that is left will be used again.
	moreReplicas bool

	// What init containers have left for the next ones to take over.
	reusableCPUs    []bool
	reusableDevices map[string][]int64
	reusableMemory  map[memoryBlock]int64

	// used has the NUMA nodes that the pod gets, unless chance has a part in that.
	used         mask
	usedByChance bool
	// doubt is the first thing that the outcome depends on, and that is not known.
	doubt string
}

func (a *attempt) addDoubt(sentence string) { a.doubt = cmp.Or(a.doubt, sentence) }

// hintsDecide reports whether the choice of NUMA nodes can get a pod refused. Under best-effort only memory insists on it.
func (a *attempt) hintsDecide() bool {
	return a.policy != policyNone && (a.policy != policyBestEffort || has(a.needs, snapshot.ResourceMemory))
}

// subject names who asks, at the start of a sentence.
func (a *attempt) subject() string {
	if len(a.pod.containers) == 1 {
		return "The pod"
	}
	return "Container " + words.Clip(a.pod.containers[a.index].Name, words.MaxNameRunes)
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

func resourceName(resource string) string {
	return words.Clip(words.Resource(resource), words.MaxNameRunes)
}

func pinnedAmount(request snapshot.Quantity) string {
	if request.Resource == snapshot.ResourceCPU {
		return words.Counted(int(request.Amount/millicores), "exclusive CPU")
	}
	return words.Quantity(request) + " of " + resourceName(request.Resource)
}

// load reads from the snapshot what is free.
func (a *attempt) load() {
	a.available = &available{stocks: map[string][]stock{}}
	if len(a.numaNodes) > maxNUMANodes {
		a.addDoubt(fmt.Sprintf("The node has more than the limit of %d NUMA nodes.", maxNUMANodes))
	}
	for _, need := range a.needs {
		switch {
		case a.doubt != "":
		case need.Resource == snapshot.ResourceCPU:
			a.loadCPUs()
		case isMemory(need.Resource):
			a.loadMemory(need.Resource)
		default:
			a.loadDevices(need.Resource)
		}
	}
}

// admit takes the containers one by one, and each one's devices, CPUs and memory in that order.
func (a *attempt) admit() *refusal {
	a.reusableCPUs, a.reusableDevices, a.reusableMemory = make([]bool, len(a.freeCPUs)), map[string][]int64{}, map[memoryBlock]int64{}
	var chosen affinity
	var refused *refusal
	if a.policy != policyNone && a.scope == scopePod {
		if chosen, refused = a.align("The pod", a.podScopeNeeds()); refused != nil {
			return refused
		}
	}
	for a.index = range a.pod.containers {
		requests := a.pinned(a.pod, &a.pod.containers[a.index])
		if a.policy != policyNone && a.scope == scopeContainer {
			if chosen, refused = a.align(a.subject(), requests); refused != nil {
				return refused
			}
		}
		if refused = a.allocate(requests, chosen); refused != nil {
			return refused
		}
	}
	return nil
}

// podScopeNeeds leaves out, before 1.38, the huge pages that only init containers and sidecars ask for.
func (a *attempt) podScopeNeeds() snapshot.Quantities {
	return slices.DeleteFunc(slices.Clone(a.needs), func(need snapshot.Quantity) bool {
		return isMemory(need.Resource) && !a.kubeletHas(release.PodScopeCountsInitHugePages) && !slices.ContainsFunc(a.pod.containers, func(c Container) bool {
			return !c.Init && !c.Sidecar && has(c.requests, need.Resource)
		})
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

// outcome is what the managers do with a pod under one configuration, whichever way chance goes.
type outcome struct {
	result Result
	// refusal has the sentence of an unknown result too.
	refusal
	// mayUse has the NUMA nodes that it gets in any attempt, and isPlaced is set where each gives it just those.
	mayUse   mask
	isPlaced bool
	// least and most bound how many replicas are admitted one after another.
	least, most int
}

const byChance = "It depends on what no source tells, such as which devices a plugin picks or an init container has kept. "

// runManagers offers the pod up to some number of times. All but least and most is of the first.
func (m *machine) runManagers(pod *Pod, c configuration, replicas int) (first outcome) {
	template := attempt{machine: m, configuration: c, pod: pod, needs: m.peak(pod)}
	if len(template.needs) == 0 {
		return outcome{result: Fits, least: replicas, most: replicas}
	}
	left := maxAttempts
	first, _ = template.offer([]*available{nil}, &left)
	switch {
	case first.result == Unknown:
		first.most = replicas
	case first.result == Fits && replicas == 1:
		first.least, first.most = 1, 1
	case first.result == Fits:
		template.moreReplicas, left = true, maxAttempts
		first.least, first.most = template.count(replicas, &left)
		first.least = max(first.least, 1)
	}
	return first
}

func (a attempt) count(replicas int, attemptsLeft *int) (least, most int) {
	rooms := []*available{nil}
	for ; least < replicas; least++ {
		var next outcome
		if next, rooms = a.offer(rooms, attemptsLeft); next.result == DoesNotFit {
			return least, least
		} else if next.result == Unknown {
			break
		}
	}
	return least, replicas
}

// offer tries the pod in each of some rooms, where nil is the snapshot's, and returns the rooms that it may leave.
func (a attempt) offer(rooms []*available, attemptsLeft *int) (result outcome, after []*available) {
	seen, admitted := map[string]bool{}, false
	var refused *refusal
	for _, start := range rooms {
		for choices, more := new(chooser), true; more; more = choices.advance() {
			next := a
			next.chooser = choices
			if *attemptsLeft--; *attemptsLeft < 0 {
				next.addDoubt("The kubelet could place it in too many ways to try them all.")
			}
			verdict := next.admitIn(start)
			switch {
			case next.doubt != "":
				return outcome{result: Unknown, refusal: refusal{sentence: next.doubt}}, nil
			case verdict != nil:
				refused = cmp.Or(refused, verdict)
			default:
				result.isPlaced = !next.usedByChance && (!admitted || (result.isPlaced && result.mayUse == next.used))
				result.mayUse, admitted = result.mayUse|next.used, true
				if !a.moreReplicas {
					break
				}
				if key := fmt.Sprint(*next.available); !seen[key] {
					seen[key], after = true, append(after, next.available)
				}
			}
			if admitted && refused != nil {
				return outcome{result: Unknown, refusal: refusal{sentence: byChance + "At worst: " + refused.sentence}}, nil
			}
		}
	}
	if refused != nil {
		return outcome{result: DoesNotFit, refusal: *refused}, nil
	}
	result.result = Fits
	return result, after
}

func (a *attempt) admitIn(start *available) *refusal {
	if start == nil {
		a.load()
	} else {
		a.available = start.clone()
	}
	if a.doubt != "" {
		return nil
	}
	return a.admit()
}
