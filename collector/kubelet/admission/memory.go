package admission

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// memoryBlock identifies memory that an init container has left. Only a block on just the same nodes takes it over.
type memoryBlock struct {
	resource string
	numa     mask
}

func memoryOf(requests snapshot.Quantities) snapshot.Quantities {
	return slices.DeleteFunc(slices.Clone(requests), func(request snapshot.Quantity) bool { return !isMemory(request.Resource) })
}

// crossesGroup reports whether some NUMA nodes have pinned memory that is not on just those nodes.
func (a *attempt) crossesGroup(nodes mask) bool {
	for i := range nodes.indexes() {
		if a.groups[i] != 0 && a.groups[i] != nodes {
			return true
		}
	}
	return false
}

// memoryHints is one answer for memory and huge pages together. It names the request that is the hardest to meet.
// It follows calculateHints in pkg/kubelet/cm/memorymanager/policy_static.go.
func (a *attempt) memoryHints(requests snapshot.Quantities) hints {
	stocks := make([][]stock, len(requests))
	for i, request := range requests {
		stocks[i] = a.stocks[request.Resource]
	}
	found := a.findHints(requests[0], a.allNodes(), len(requests)*len(a.numaNodes), func(m mask) (couldHold, hasFree bool) {
		hasFree = !a.crossesGroup(m)
		for i, request := range requests {
			total, free := amountsOn(stocks[i], m)
			if total < request.Amount {
				return false, false
			}
			hasFree = hasFree && free+a.reusableMemory[memoryBlock{request.Resource, m}] >= request.Amount
		}
		return true, hasFree
	})
	scarcest := -1.0
	for _, request := range requests {
		_, free := amountsOn(a.stocks[request.Resource], a.allNodes())
		for block, bytes := range a.reusableMemory {
			if block.resource == request.Resource {
				free += bytes
			}
		}
		if share := float64(request.Amount) / float64(free+1); share > scarcest {
			scarcest = share
			found.request = request
			found.free = free
		}
	}
	return found
}

// allocateMemory widens the topology manager's choice where that has too little free. It follows Allocate in
// pkg/kubelet/cm/memorymanager/policy_static.go.
func (a *attempt) allocateMemory(requests snapshot.Quantities, chosen affinity) *refusal {
	container := &a.containers[a.index]
	if container.hasFraction {
		return &refusal{sentence: a.subject() + " asks for memory that is no whole number of bytes, as 1.1Gi is not, " +
			"which the Static memory manager refuses. Give it in whole Mi."}
	}
	nodes := chosen.nodes
	if nodes == 0 || slices.ContainsFunc(requests, func(request snapshot.Quantity) bool {
		_, free := amountsOn(a.stocks[request.Resource], nodes)
		return free < request.Amount
	}) {
		found := a.memoryHints(requests)
		i := slices.IndexFunc(found.masks, chosen.nodes.within)
		if i < 0 || (chosen.preferred && found.masks[i].count() != found.width) {
			return a.explainMemory(found, chosen.nodes)
		}
		nodes = found.masks[i]
	}
	if nodes.count() > 1 && a.crossesGroup(nodes) && a.kubeletHas(release.MemoryGroupsStayApart) {
		return a.explainMemory(a.memoryHints(requests), nodes)
	}
	for _, request := range requests {
		block := memoryBlock{request.Resource, nodes}
		reusable := a.reusableMemory[block]
		a.reusableMemory[block] = max(reusable-request.Amount, 0)
		if container.Init {
			a.reusableMemory[block] = max(reusable, request.Amount)
		}
		wanted := max(request.Amount-reusable, 0)
		for i := range nodes.indexes() {
			s := &a.stocks[request.Resource][i]
			taken := min(s.free, wanted)
			s.free -= taken
			wanted -= taken
			a.groups[i] = nodes
		}
	}
	a.used |= nodes
	return nil
}

func (a *attempt) explainMemory(found hints, chosen mask) *refusal {
	if found.free < found.request.Amount {
		return a.exhausted(a.subject(), found.request, found.free)
	}
	sentence := a.subject() + " needs " + pinnedAmount(found.request) + ", and the Static memory manager "
	switch {
	case len(found.masks) > 0 && chosen != 0:
		sentence += fmt.Sprintf("cannot pin that on %s, which the topology policy %s chooses for it", a.describe(chosen), a.policy)
	case found.width > 1:
		sentence += fmt.Sprintf("finds no group of NUMA nodes with that much free, where it takes at least %d", found.width)
	default:
		sentence += "finds no NUMA node, and no group of them, with that much free"
	}
	return &refusal{sentence: sentence + a.afterOthers() + ".", namesGroups: true}
}

// describeGroups names the pods whose pinned memory rules out a group of some width, or of any if that is 0.
func (m *machine) describeGroups(width int) (sentences string) {
	var alone, grouped []snapshot.PodRef
	for _, group := range m.MemoryGroups {
		pods := slices.DeleteFunc(slices.Clone(group.Pods), m.leaves)
		if size := group.Group.Size(); size == 1 && width != 1 {
			alone = append(alone, pods...)
		} else if size > 1 && size != width {
			grouped = append(grouped, pods...)
		}
	}
	if len(alone) > 0 {
		sentences += " A NUMA node joins no group while memory is pinned to it alone, as by " + words.Pods(sortedPods(alone)) + "."
	}
	if len(grouped) > 0 {
		sentences += " The nodes of a group serve only together while memory spans them, as that of " + words.Pods(sortedPods(grouped)) + " does."
	}
	return sentences
}

func sortedPods(pods []snapshot.PodRef) []snapshot.PodRef {
	slices.SortFunc(pods, snapshot.PodRef.Compare)
	return slices.Compact(pods)
}
