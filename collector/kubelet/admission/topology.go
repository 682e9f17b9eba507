package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// hints is a manager's answer to where a request could be met.
type hints struct {
	request snapshot.Quantity
	// masks are the sets of NUMA nodes with enough free, narrowest first.
	masks []mask
	// width is the fewest nodes that would do on an empty machine. Only masks of that width are preferred.
	width int
	// free is what the whole node has, and tiedTo where init containers have left some that must be taken over.
	free   int64
	tiedTo mask
}

// findHints tries each subset of some NUMA nodes.
func (a *attempt) findHints(request snapshot.Quantity, nodes mask, couldHold, hasFree func(mask) bool) hints {
	found := hints{request: request, width: nodes.count()}
	if nodes.count() > maxHintedNodes {
		a.addDoubt(fmt.Sprintf("The node has %s on more than the limit of %d NUMA nodes.", resourceName(request.Resource), maxHintedNodes))
		return found
	}
	for subset := range nodes.subsets() {
		if couldHold(subset) {
			if found.width = min(found.width, subset.count()); hasFree(subset) {
				found.masks = append(found.masks, subset)
			}
		}
	}
	slices.SortFunc(found.masks, narrowestFirst)
	return found
}

// affinity is the topology manager's choice. Without nodes it leaves the choice to each manager.
type affinity struct {
	nodes     mask
	preferred bool
}

// acceptable returns the preferred masks that the policy takes.
func (a *attempt) acceptable(h hints) []mask {
	return slices.DeleteFunc(slices.Clone(h.masks), func(m mask) bool {
		return m.count() != h.width || (a.policy == policySingleNode && h.width > 1)
	})
}

// align merges the managers' hints for a container, or for the pod as a whole.
func (a *attempt) align(subject string, requests snapshot.Quantities) (affinity, *refusal) {
	all := a.gatherHints(requests)
	common := []mask{a.allNodes()}
	for i, h := range all {
		if acceptable := a.acceptable(h); i == 0 {
			common = acceptable
		} else {
			common = slices.DeleteFunc(common, func(m mask) bool { return !slices.Contains(acceptable, m) })
		}
	}
	switch {
	case a.policy == policySingleNode && len(common) > 0 && common[0] == a.allNodes():
		return affinity{preferred: true}, nil
	case len(common) > 0:
		return affinity{a.breakTie(common), true}, nil
	case a.policy == policyBestEffort:
		return affinity{nodes: a.breakTie(a.compromises(all))}, nil
	default:
		return affinity{}, a.explainMisalignment(subject, all)
	}
}

func (a *attempt) gatherHints(requests snapshot.Quantities) (all []hints) {
	for _, request := range requests {
		switch {
		case request.Resource == snapshot.ResourceCPU:
			all = append(all, a.cpuHints(request))
		case isMemory(request.Resource):
			// With no hint at all the memory manager states no preference, and fails later.
			if found := a.memoryHints(memoryOf(requests)); len(found.masks) > 0 {
				all = append(all, found)
			}
		case a.isAligned(request.Resource):
			all = append(all, a.deviceHints(request))
		}
	}
	if a.otherTopologyOption != "" && len(all) > 0 && len(a.numaNodes) > 1 && a.hintsDecide() {
		a.addDoubt(lackedOption(a.otherTopologyOption))
	}
	a.usedByChance = a.usedByChance || a.otherTopologyOption != ""
	return all
}

func lackedOption(name string) string {
	return "It depends on the kubelet's option " + words.Clip(name, words.MaxNameRunes) + ", which fit does not model."
}

// breakTie takes masks of one width, lowest first.
func (a *attempt) breakTie(masks []mask) mask {
	if a.closestNodes && masks[0].count() > 1 {
		return masks[a.choose(int64(len(masks)))]
	}
	return masks[0]
}

// compromises returns the best of what is left where one mask of each resource is intersected with the others'. The
// best are as wide as the most demanding resource needs, else the widest below that, else the narrowest above.
func (a *attempt) compromises(all []hints) []mask {
	merged, wanted := []mask{a.allNodes()}, 0
	for _, h := range all {
		if len(h.masks) == 0 {
			continue
		}
		wanted = max(wanted, h.masks[0].count())
		next := map[mask]bool{}
		for _, left := range merged {
			for _, right := range h.masks {
				next[left&right] = true
			}
		}
		delete(next, 0)
		merged = slices.Collect(maps.Keys(next))
	}
	if len(merged) == 0 {
		return []mask{a.allNodes()}
	}
	rank := func(m mask) int {
		if m.count() > wanted {
			return m.count()
		}
		return wanted - m.count()
	}
	slices.SortFunc(merged, func(x, y mask) int { return cmp.Or(cmp.Compare(rank(x), rank(y)), cmp.Compare(x, y)) })
	best := rank(merged[0])
	return slices.DeleteFunc(merged, func(m mask) bool { return rank(m) != best })
}

func (a *attempt) explainMisalignment(subject string, all []hints) *refusal {
	rule := "the topology policy " + a.policy
	if a.scope == scopePod && len(a.pod.containers) > 1 {
		rule += " with the scope pod"
	}
	var places []string
	resourcesAt := map[string][]string{}
	for _, h := range all {
		acceptable := a.acceptable(h)
		switch {
		case len(acceptable) > 0:
			place := strings.ReplaceAll(words.FirstOf(acceptable, words.MaxNamesInSentence, a.describe), ", NUMA ", " or ") + a.describeTie(h)
			if resourcesAt[place] == nil {
				places = append(places, place)
			}
			resourcesAt[place] = append(resourcesAt[place], resourceName(h.request.Resource))
		case h.free < h.request.Amount:
			return a.exhausted(subject, h.request, h.free)
		default:
			return &refusal{sentence: fmt.Sprintf("%s needs %s, which %s keeps %s", subject, pinnedAmount(h.request), rule, a.explainWidth(h))}
		}
	}
	for i, place := range places {
		places[i] = strings.Join(slices.Compact(resourcesAt[place]), " and ") + " on " + place
	}
	return &refusal{sentence: fmt.Sprintf("%s must get its resources from the same NUMA nodes under %s. There is room for %s%s.",
		subject, rule, strings.Join(places, ", but for "), a.afterOthers())}
}

func (a *attempt) describeTie(h hints) string {
	if h.tiedTo == 0 {
		return ""
	}
	return " (where it must take over an init container's)"
}

// explainWidth ends a sentence on a resource of which the node has enough, but on too many NUMA nodes.
func (a *attempt) explainWidth(h hints) string {
	sentence := fmt.Sprintf("to %d NUMA nodes, the fewest that could hold that. No %[1]d have that much free", h.width)
	switch {
	case a.policy == policySingleNode && h.width > 1:
		return "to one NUMA node. None has that much, even when empty."
	case h.tiedTo != 0:
		return fmt.Sprintf("to %s, where an init container has left some that it must take over. Too little is free there.", a.describe(h.tiedTo))
	case h.width == 1:
		sentence = "to one NUMA node. None has that much free"
	}
	if isMemory(h.request.Resource) {
		return sentence + " for it" + a.afterOthers() + "." + a.describeGroups(h.width)
	}
	return sentence + a.afterOthers() + "."
}
