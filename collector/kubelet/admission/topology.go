package admission

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// hints is a manager's answer to where a request could be met.
type hints struct {
	request snapshot.Quantity
	// nodes are those whose subsets were tried.
	nodes mask
	// masks are the sets of NUMA nodes with enough free, in the kubelet's order of preference: narrowest, then lowest.
	masks []mask
	// width is the fewest nodes that would do on an empty machine. Only masks of that width are preferred.
	width int
	// free is what the whole node has, and tiedTo where init containers have left some that must be taken over.
	free   int64
	tiedTo mask
}

// findHints tries each subset of some NUMA nodes. Each look goes through some number of stocks.
func (a *attempt) findHints(request snapshot.Quantity, nodes mask, stocks int, look func(mask) (couldHold, hasFree bool)) hints {
	found := hints{request: request, nodes: nodes, width: nodes.count()}
	if nodes.count() > maxHintedNodes {
		a.addDoubt(fmt.Sprintf("The node has %s on more than the limit of %d NUMA nodes.", words.Resource(request.Resource), maxHintedNodes))
		return found
	}
	if !a.spend((stepsPerStock * (stocks + 1)) << nodes.count()) {
		return found
	}
	var byWidth [maxHintedNodes + 1][]mask
	for subset := range nodes.subsets() {
		couldHold, hasFree := look(subset)
		if !couldHold {
			continue
		}
		width := subset.count()
		found.width = min(found.width, width)
		if hasFree {
			byWidth[width] = append(byWidth[width], subset)
		}
	}
	found.masks = slices.Concat(byWidth[:]...)
	return found
}

// stockHints is for CPUs and devices. A hint must reach each stock of which init containers have left some.
func (a *attempt) stockHints(request snapshot.Quantity, nodes mask, stocks []stock) hints {
	tied := slices.DeleteFunc(slices.Clone(stocks), func(s stock) bool { return s.reusable == 0 || s.numa == 0 })
	found := a.findHints(request, nodes, len(stocks), func(m mask) (couldHold, hasFree bool) {
		total, free := amountsOn(stocks, m)
		return total >= request.Amount, free >= request.Amount && !slices.ContainsFunc(tied, func(s stock) bool { return s.numa&m == 0 })
	})
	for _, s := range stocks {
		found.free += s.free + s.reusable
		if s.reusable > 0 {
			found.tiedTo |= s.numa
		}
	}
	return found
}

// affinity is the topology manager's choice. Without nodes it leaves the choice to each manager.
type affinity struct {
	nodes     mask
	preferred bool
}

// acceptable returns the preferred masks that the policy takes, lowest first.
func (a *attempt) acceptable(h hints) (masks []mask) {
	if a.policy == policySingleNode && h.width > 1 {
		return nil
	}
	for _, m := range h.masks {
		if m.count() != h.width {
			break
		}
		masks = append(masks, m)
	}
	return masks
}

// align merges the managers' hints for a container, or for the pod as a whole. It follows HintMerger in
// pkg/kubelet/cm/topologymanager/policy.go, and the policy_*.go beside that.
func (a *attempt) align(subject string, requests snapshot.Quantities) (affinity, *refusal) {
	all := a.gatherHints(requests)
	common := []mask{a.allNodes()}
	for i, h := range all {
		acceptable := a.acceptable(h)
		if i == 0 {
			common = acceptable
		}
		common = slices.DeleteFunc(slices.Clone(common), func(m mask) bool {
			_, isAcceptable := slices.BinarySearch(acceptable, m)
			return !isAcceptable
		})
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
		case isAligned(a.stocks[request.Resource]):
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
	return "It depends on the kubelet's option " + words.Name(name) + ", which fit does not model."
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
	var merged []mask
	wanted := 0
	for _, h := range all {
		if len(h.masks) == 0 {
			continue
		}
		if wanted == 0 {
			merged = slices.Clone(h.masks)
		} else if a.spend((stepsPerIntersected * h.nodes.count()) << h.nodes.count()) {
			merged = intersections(merged, h.masks)
		}
		wanted = max(wanted, h.masks[0].count())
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
	best := rank(slices.MinFunc(merged, func(a, b mask) int { return rank(a) - rank(b) }))
	return slices.DeleteFunc(merged, func(m mask) bool { return rank(m) != best })
}

func (a *attempt) explainMisalignment(subject string, all []hints) *refusal {
	rule := "the topology policy " + a.policy
	if a.scope == scopePod && len(a.containers) > 1 {
		rule += " with the scope pod"
	}
	var places []string
	resourcesAt := map[string][]string{}
	for _, h := range all {
		acceptable := a.acceptable(h)
		switch {
		case len(acceptable) > 0:
			place := strings.ReplaceAll(words.FirstOf(acceptable, words.MaxNamesInSentence, a.describe), ", NUMA ", " or ")
			if h.tiedTo != 0 {
				place += " (where it must take over an init container's)"
			}
			if resourcesAt[place] == nil {
				places = append(places, place)
			}
			resourcesAt[place] = append(resourcesAt[place], words.Resource(h.request.Resource))
		case h.free < h.request.Amount:
			return a.exhausted(subject, h.request, h.free)
		default:
			return a.explainWidth(fmt.Sprintf("%s needs %s, which %s keeps ", subject, pinnedAmount(h.request), rule), h)
		}
	}
	for i, place := range places {
		places[i] = strings.Join(slices.Compact(resourcesAt[place]), " and ") + " on " + place
	}
	return &refusal{sentence: fmt.Sprintf("%s must get its resources from the same NUMA nodes under %s. There is room for %s%s.",
		subject, rule, contrast(places), a.afterOthers())}
}

// contrast sets the first of some places against the others.
func contrast(places []string) string {
	if len(places) < 2 {
		return strings.Join(places, "")
	}
	return places[0] + ", but for " + strings.Join(places[1:], " and for ")
}

// explainWidth ends a sentence on a resource of which the node has enough, but on too many NUMA nodes.
func (a *attempt) explainWidth(start string, h hints) *refusal {
	end := fmt.Sprintf("to %d NUMA nodes, the fewest that could hold that. No %[1]d have that much free", h.width)
	switch {
	case a.policy == policySingleNode && h.width > 1:
		return &refusal{sentence: start + "to one NUMA node. None has that much, even when empty."}
	case h.tiedTo != 0:
		return &refusal{sentence: start + "to " + a.describe(h.tiedTo) +
			", where an init container has left some that it must take over. Too little is free there."}
	case h.width == 1:
		end = "to one NUMA node. None has that much free"
	}
	if isMemory(h.request.Resource) {
		return &refusal{sentence: start + end + " for it" + a.afterOthers() + ".", namesGroups: true, groupWidth: h.width}
	}
	return &refusal{sentence: start + end + a.afterOthers() + "."}
}
