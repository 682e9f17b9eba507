package admission

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// levels is the depth of the CPUs' hierarchy: sockets and NUMA nodes, whichever are fewer first, and then cores.
const levels = 3

// packer picks CPUs as the static policy does by default: whole units first, and from the fullest. It follows
// takeByTopologyNUMAPacked in pkg/kubelet/cm/cpumanager/cpu_assignment.go.
type packer struct {
	levels [levels]level
	// isExact is false where sockets are unknown, or units differ in size, which releases treat differently.
	isExact bool
}

// level is the sockets, the NUMA nodes or the cores. Its units are numbered from 0, in the order of their IDs.
type level struct {
	unitOfCPU []int
	sizes     []int
}

func newLevel(idOfCPU []int) level {
	ids := slices.Compact(slices.Sorted(slices.Values(idOfCPU)))
	l := level{unitOfCPU: make([]int, len(idOfCPU)), sizes: make([]int, len(ids))}
	for cpu, id := range idOfCPU {
		unit, _ := slices.BinarySearch(ids, id)
		l.unitOfCPU[cpu] = unit
		l.sizes[unit]++
	}
	return l
}

func (l level) isEven() bool { return len(l.sizes) > 0 && slices.Min(l.sizes) == slices.Max(l.sizes) }

func newPacker(cpus []snapshot.CPU, placed []layoutCPU) packer {
	var nodeIDs, socketIDs, coreIDs []int
	for i, cpu := range cpus {
		node := int(placed[i].node)
		nodeIDs = append(nodeIDs, node)
		socketIDs = append(socketIDs, ptr.Deref(cpu.Socket, node))
		coreIDs = append(coreIDs, cpu.Core)
	}
	nodes, sockets, cores := newLevel(nodeIDs), newLevel(socketIDs), newLevel(coreIDs)
	knowsSockets := !slices.ContainsFunc(cpus, func(cpu snapshot.CPU) bool { return cpu.Socket == nil })
	isExact := knowsSockets && sockets.isEven() && cores.isEven()
	if len(sockets.sizes) < len(nodes.sizes) {
		return packer{[levels]level{sockets, nodes, cores}, isExact}
	}
	return packer{[levels]level{nodes, sockets, cores}, isExact}
}

// sort puts first, at each level, the unit with the fewest CPUs in the pool and then the lowest ID. It returns those counts.
func (p *packer) sort(pool []int) (counts [levels][]int) {
	for depth, l := range p.levels {
		counts[depth] = make([]int, len(l.sizes))
		for _, cpu := range pool {
			counts[depth][l.unitOfCPU[cpu]]++
		}
	}
	slices.SortFunc(pool, func(a, b int) int {
		for depth := range levels {
			unitOf := p.levels[depth].unitOfCPU
			if x, y := unitOf[a], unitOf[b]; x != y {
				return cmp.Or(counts[depth][x]-counts[depth][y], x-y)
			}
		}
		return a - b
	})
	return counts
}

func (p *packer) pick(pool []int, count int) (taken []int) {
	pool = slices.Clone(pool)
	for depth, l := range p.levels {
		inPool := p.sort(pool)[depth]
		wanted := count - len(taken)
		isTaken := make([]bool, len(l.sizes))
		pool = slices.DeleteFunc(pool, func(cpu int) bool {
			unit := l.unitOfCPU[cpu]
			if size := l.sizes[unit]; !isTaken[unit] && inPool[unit] == size && size <= wanted {
				isTaken[unit] = true
				wanted -= size
			}
			if isTaken[unit] {
				taken = append(taken, cpu)
			}
			return isTaken[unit]
		})
	}
	p.sort(pool)
	return append(taken, pool[:count-len(taken)]...)
}

// FirstCPUs returns those that the kubelet picks on an empty machine, as it does to reserve an amount of CPU. It returns
// none where sockets, NUMA nodes or cores differ in size, which releases treat differently.
func FirstCPUs(cpus []snapshot.CPU, count int) snapshot.IDSet {
	p := newLayout(&snapshot.State{CPUs: cpus}).packer
	if slices.ContainsFunc(p.levels[:], func(l level) bool { return !l.isEven() }) {
		return snapshot.IDSet{}
	}
	pool := make([]int, len(cpus))
	for i := range pool {
		pool[i] = i
	}
	var ids []int
	for _, i := range p.pick(pool, min(count, len(pool))) {
		ids = append(ids, cpus[i].ID)
	}
	return snapshot.NewIDSet(ids...)
}
