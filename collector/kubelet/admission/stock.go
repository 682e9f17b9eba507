package admission

import (
	"encoding/binary"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// stock is the part of a resource that is on one set of NUMA nodes, in millicores, bytes or devices.
type stock struct {
	numa        mask
	total, free int64
	// reusable is what init containers have left of CPUs or devices, for the next ones to take over. It is no part of free.
	reusable int64
}

// amountsOn adds up the stocks that are on any of some NUMA nodes. What is reusable counts as free.
func amountsOn(stocks []stock, nodes mask) (total, free int64) {
	for _, s := range stocks {
		if s.numa&nodes != 0 {
			total += s.total
			free += s.free + s.reusable
		}
	}
	return total, free
}

// nodesWithAny returns the NUMA nodes that have some of a resource, free or not.
func nodesWithAny(stocks []stock) (nodes mask) {
	for _, s := range stocks {
		if s.total > 0 {
			nodes |= s.numa
		}
	}
	return nodes
}

// isAligned reports whether a plugin gives the NUMA node of any of its devices.
func isAligned(stocks []stock) bool {
	return slices.ContainsFunc(stocks, func(s stock) bool { return s.numa != 0 })
}

// available is what the managers have left, of the resources that one pod asks for.
type available struct {
	// freeCPUs is parallel to layout.cpus.
	freeCPUs []bool
	// cpuDoubt is set once it is not known which CPUs are the free ones.
	cpuDoubt string
	// stocks has the devices, and the memory with one stock for each NUMA node.
	stocks map[string][]stock
	// groups has, for each NUMA node, the nodes of the memory that is pinned on it.
	groups []mask
}

// forNextPod returns a copy, without what the init containers of the last pod have left.
func (a *available) forNextPod() *available {
	stocks := make(map[string][]stock, len(a.stocks))
	for resource, ofResource := range a.stocks {
		stocks[resource] = slices.Clone(ofResource)
		for i := range ofResource {
			stocks[resource][i].reusable = 0
		}
	}
	return &available{slices.Clone(a.freeCPUs), a.cpuDoubt, stocks, slices.Clone(a.groups)}
}

// key is the same for two values of one trial only if they are equal.
func (a *available) key(needs snapshot.Quantities) string {
	var key []byte
	for i, isFree := range a.freeCPUs {
		if isFree {
			key = binary.AppendUvarint(key, uint64(i+1))
		}
	}
	key = append(key, 0)
	for _, need := range needs {
		for _, s := range a.stocks[need.Resource] {
			key = binary.AppendVarint(key, s.total)
			key = binary.AppendVarint(key, s.free)
		}
	}
	for _, group := range a.groups {
		key = binary.AppendUvarint(key, uint64(group))
	}
	return string(key) + a.cpuDoubt
}
