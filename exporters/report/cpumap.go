package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

// cpuUse is what a CPU is used for. Its fields serve the page too.
type cpuUse struct {
	Class, Symbol, Meaning string
	tone                   tone
}

func heldCPU(h *holder) cpuUse { return cpuUse{"held", h.Key, h.Name(), toneStrong} }
func sharedCPU() cpuUse        { return cpuUse{"shared", ".", "shared", toneFaint} }
func reservedCPU() cpuUse      { return cpuUse{"reserved", "-", "reserved for the system", toneFaint} }
func unlistedCPU() cpuUse {
	return cpuUse{"unlisted", "+", "in neither the shared pool nor a running container", ""}
}
func contestedCPU() cpuUse { return cpuUse{"contested", "!", "held by more than one pod", toneBad} }
func unknownCPU() cpuUse   { return cpuUse{"unknown", words.Unknown, "unknown", toneFaint} }

// cpuMap says who has each CPU, by NUMA node and physical core.
type cpuMap struct {
	Nodes []*mappedNode
	// Legend has each use in the map but those of holders.
	Legend []cpuUse
}

type mappedNode struct {
	Name    string
	Cores   [][]mappedCPU
	Holders []*holder
}

type mappedCPU struct {
	ID int
	cpuUse
	Holders []*holder
}

func mapCPUs(snap *snapshot.Snapshot, holders []*holder) (m cpuMap) {
	holdersOfCPU := map[int][]*holder{}
	for _, h := range holders {
		for _, id := range h.holding.CPUs.UnsortedList() {
			// A pod comes before its containers, and its CPUs include theirs.
			holdersOfCPU[id] = append(slices.DeleteFunc(holdersOfCPU[id], func(other *holder) bool { return other.Pod == h.Pod }), h)
		}
	}
	cpus := slices.Clone(snap.CPUs)
	slices.SortFunc(cpus, func(a, b snapshot.CPU) int {
		return cmp.Or(compareNodes(a.NUMA, b.NUMA), cmp.Compare(a.Core, b.Core), cmp.Compare(a.ID, b.ID))
	})

	var node *mappedNode
	for i, cpu := range cpus {
		if i == 0 || !cpu.NUMA.Same(cpus[i-1].NUMA) {
			node = &mappedNode{Name: nodeName(cpu.NUMA)}
			m.Nodes = append(m.Nodes, node)
		}
		if len(node.Cores) == 0 || cpu.Core != cpus[i-1].Core {
			node.Cores = append(node.Cores, nil)
		}
		mapped := mappedCPU{cpu.ID, useOf(snap, cpu.ID, holdersOfCPU[cpu.ID]), holdersOfCPU[cpu.ID]}
		last := len(node.Cores) - 1
		node.Cores[last] = append(node.Cores[last], mapped)
		for _, h := range mapped.Holders {
			if !slices.Contains(node.Holders, h) {
				node.Holders = append(node.Holders, h)
			}
		}
		if len(mapped.Holders) != 1 && !slices.Contains(m.Legend, mapped.cpuUse) {
			m.Legend = append(m.Legend, mapped.cpuUse)
		}
	}
	return m
}

func useOf(snap *snapshot.Snapshot, cpu int, holders []*holder) cpuUse {
	// Without the static policy no CPU is allocatable, and that reserves none.
	static := snap.Allocatable != nil && !snap.Allocatable.CPUs.IsEmpty()
	switch {
	case len(holders) > 1:
		return contestedCPU()
	case len(holders) == 1:
		return heldCPU(holders[0])
	case static && !snap.Allocatable.CPUs.Contains(cpu):
		return reservedCPU()
	case snap.SharedPool != nil && snap.SharedPool.Contains(cpu):
		return sharedCPU()
	case !knowsHolders(snap):
		return unknownCPU()
	case snap.SharedPool != nil:
		return unlistedCPU()
	default:
		return sharedCPU()
	}
}

const noTopologyText = "Unknown: the CPU topology could not be read."

// sharedPoolText is empty where the CPU manager's policy is unknown.
func sharedPoolText(snap *snapshot.Snapshot) string {
	switch pool := snap.SharedPool; {
	case pool != nil && pool.IsEmpty():
		return "The shared pool is empty."
	case pool != nil:
		return fmt.Sprintf("The shared pool has %s: %s.", words.Counted(pool.Size(), "CPU"), words.CPUs(*pool))
	case snap.Allocatable != nil && snap.Allocatable.CPUs.IsEmpty():
		return "The kubelet hands out no exclusive CPUs."
	default:
		return ""
	}
}

// cpuMap draws each core as a box, with its CPUs' numbers above their holders' keys.
func (s *screen) cpuMap(m cpuMap) {
	labelWidth, cpuWidth, threads := 0, 0, 0
	for _, node := range m.Nodes {
		labelWidth = max(labelWidth, width(node.Name))
		for _, core := range node.Cores {
			threads = max(threads, len(core))
			for _, cpu := range core {
				cpuWidth = max(cpuWidth, width(strconv.Itoa(cpu.ID)), width(cpu.Symbol))
			}
		}
	}
	// A power of two, so that the lines follow the hardware's own groups.
	coresInLine := 16
	for coresInLine > 1 && len(indent)+labelWidth+3+coresInLine*(threads*(cpuWidth+1)+2) > screenWidth {
		coresInLine /= 2
	}
	for _, node := range m.Nodes {
		label := node.Name
		for cores := range slices.Chunk(node.Cores, coresInLine) {
			numbers := []cell{plain(fmt.Sprintf("%s%-*s ", indent, labelWidth, label))}
			symbols := []cell{plain(fmt.Sprintf("%s%-*s ", indent, labelWidth, ""))}
			for _, core := range cores {
				numbers, symbols = append(numbers, faint(" |")), append(symbols, faint(" |"))
				for _, cpu := range core {
					numbers = append(numbers, faint(fmt.Sprintf(" %*d", cpuWidth, cpu.ID)))
					symbols = append(symbols, cell{fmt.Sprintf(" %*s", cpuWidth, cpu.Symbol), cpu.tone})
				}
			}
			s.line(append(numbers, faint(" |"))...)
			s.line(append(symbols, faint(" |"))...)
			label = ""
		}
	}
	var legend []string
	if slices.ContainsFunc(m.Nodes, func(node *mappedNode) bool { return len(node.Holders) > 0 }) {
		legend = append(legend, "letters are the holders above")
	}
	for _, use := range m.Legend {
		legend = append(legend, fmt.Sprintf("%q is %s", use.Symbol, use.Meaning))
	}
	s.note(words.Sentence(strings.Join(legend, "; ")))
}
