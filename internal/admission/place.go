package admission

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

// placement follows the topology manager's container scope: each container in turn gets the first NUMA node with room.
type placement struct {
	*machine
	// handedOn is what init containers have left for the next ones, by resource and NUMA node.
	handedOn map[string]map[int]int64
	used     snapshot.IDSet
}

// place returns the NUMA nodes that a pod's containers would get, or else a sentence on the first that gets none.
// It uses the machine up.
func (m *machine) place(pinned []Ask) (used snapshot.IDSet, obstacle string) {
	p := &placement{machine: m, handedOn: map[string]map[int]int64{}}
	for len(pinned) > 0 {
		container := pinned[0].Container
		count := len(pinned)
		if next := slices.IndexFunc(pinned, func(ask Ask) bool { return ask.Container != container }); next >= 0 {
			count = next
		}
		asks := pinned[:count]
		i := slices.IndexFunc(m.nodes, func(node int) bool { return p.hasRoom(node, asks) })
		if i < 0 {
			return p.used, fmt.Sprintf("The kubelet places containers one by one. Those before %s would get NUMA %s, the first with room, "+
				"and it would find no room for itself. A container must stay where an init container has left it CPUs or devices.",
				words.Clip(container.Name, words.MaxNameRunes), p.used)
		}
		p.assign(m.nodes[i], asks)
		pinned = pinned[count:]
	}
	return p.used, ""
}

func (p *placement) hasRoom(node int, asks []Ask) bool {
	for _, ask := range asks {
		free, known := p.freeOn(node, ask.Resource)
		for other, amount := range p.handedOn[ask.Resource] {
			switch {
			case other == node || !p.isAligned(ask.Resource):
				free += amount
			case amount > 0 && !snapshot.IsInBytes(ask.Resource):
				return false
			}
		}
		if (known && free < ask.Amount) || (snapshot.IsInBytes(ask.Resource) && p.spanners(node) != nil) {
			return false
		}
	}
	return true
}

func (p *placement) assign(node int, asks []Ask) {
	p.used = p.used.With(snapshot.NewIDSet(node))
	for _, ask := range asks {
		if p.handedOn[ask.Resource] == nil {
			p.handedOn[ask.Resource] = map[int]int64{}
		}
		left := p.handedOn[ask.Resource]
		reused := min(left[node], ask.Amount)
		p.take(node, ask.Resource, ask.Amount-reused)
		if left[node] -= reused; ask.Container.Init {
			left[node] += ask.Amount
		}
	}
}
