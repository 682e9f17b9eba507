package admission

import (
	"maps"
	"slices"

	"k8s.io/utils/ptr"
)

// levels is the depth of the CPUs' hierarchy: sockets and NUMA nodes, whichever are fewer first, and then cores.
const levels = 3

// packer picks CPUs as the static policy does by default: whole units first, and from the fullest.
type packer struct {
	// units has, for each CPU, the ID of its unit at each level.
	units [][levels]int
	sizes [levels]map[int]int
	// isExact is false where sockets are unknown, or units differ in size, which releases treat differently.
	isExact bool
}

func newPacker(m *machine) *packer {
	p := &packer{isExact: true}
	var all []int
	for i, cpu := range m.CPUs {
		node := int(m.cpuNode(cpu))
		p.units, all = append(p.units, [levels]int{node, ptr.Deref(cpu.Socket, node), cpu.Core}), append(all, i)
		p.isExact = p.isExact && cpu.Socket != nil
	}
	p.sizes = p.count(all)
	for _, sizes := range p.sizes[1:] {
		p.isExact = p.isExact && len(slices.Compact(slices.Sorted(maps.Values(sizes)))) == 1
	}
	if len(p.sizes[1]) < len(p.sizes[0]) {
		p.sizes[0], p.sizes[1] = p.sizes[1], p.sizes[0]
		for i := range p.units {
			p.units[i][0], p.units[i][1] = p.units[i][1], p.units[i][0]
		}
	}
	return p
}

// count returns how many of some CPUs each unit has.
func (p *packer) count(cpus []int) (counts [levels]map[int]int) {
	for level := range counts {
		counts[level] = map[int]int{}
		for _, cpu := range cpus {
			counts[level][p.units[cpu][level]]++
		}
	}
	return counts
}

// sort puts first, at each level, the unit with the fewest CPUs in the pool and then the lowest ID.
func (p *packer) sort(pool []int) [levels]map[int]int {
	counts := p.count(pool)
	slices.SortFunc(pool, func(a, b int) int {
		for level := range levels {
			if x, y := p.units[a][level], p.units[b][level]; x != y {
				return slices.Compare([]int{counts[level][x], x}, []int{counts[level][y], y})
			}
		}
		return a - b
	})
	return counts
}

func (p *packer) pick(pool []int, count int) (taken []int) {
	pool = slices.Clone(pool)
	for level := range levels {
		counts, wanted := p.sort(pool), count-len(taken)
		isTaken := map[int]bool{}
		pool = slices.DeleteFunc(pool, func(cpu int) bool {
			unit := p.units[cpu][level]
			if size := p.sizes[level][unit]; !isTaken[unit] && counts[level][unit] == size && size <= wanted {
				isTaken[unit], wanted = true, wanted-size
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
