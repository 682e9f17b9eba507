package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// cpuSign is how a CPU's use, or a mark on it, is drawn. Its fields serve the page too.
type cpuSign struct {
	Class, Symbol, Meaning string
	Tone                   text.Tone
}

// signOf draws a held CPU with the key of its holder.
func signOf(use snapshot.CPUUse, holders []*Holder) cpuSign {
	class := string(use)
	switch {
	case use == snapshot.CPUHeld && len(holders) > 0:
		return cpuSign{class, holders[0].Key, holders[0].Name(), text.ToneStrong}
	case use == snapshot.CPUContested:
		return cpuSign{class, "!", "held by more than one pod", text.ToneBad}
	case use == snapshot.CPUReserved:
		return cpuSign{class, "-", "reserved for the system", text.ToneFaint}
	case use == snapshot.CPUShared:
		return cpuSign{class, ".", "shared", text.ToneFaint}
	case use == snapshot.CPUUnlisted:
		return cpuSign{class, "+", "in neither the shared pool nor a running container", ""}
	default:
		return cpuSign{class, words.Unknown, "unknown", text.ToneFaint}
	}
}

func marksOf(cpu snapshot.UsedCPU) (marks []cpuSign) {
	if cpu.SharesCore {
		marks = append(marks, cpuSign{"shared-core", "~", "on a core that it shares with another container or the pool", text.ToneWarn})
	}
	if cpu.Disturbed {
		marks = append(marks, cpuSign{"disturbed", "*", "disturbed by other tasks", text.ToneWarn})
	}
	return marks
}

// CPUMap says who has each CPU, by NUMA node and physical core.
type CPUMap struct {
	Nodes []*mappedNode
	// Legend has each use in the map but those of holders.
	Legend []cpuSign
	Notes  []string
}

type mappedNode struct {
	Name    string
	Cores   [][]mappedCPU
	Holders []*Holder
}

type mappedCPU struct {
	ID int
	cpuSign
	Holders []*Holder
	// Marks say how an exclusive CPU is not alone.
	Marks []cpuSign
}

// Signs is the symbols of the marks, end to end.
func (c mappedCPU) Signs() (signs string) {
	for _, mark := range c.Marks {
		signs += mark.Symbol
	}
	return signs
}

// mapCPUs returns nil for a node that is known to pin nothing.
func mapCPUs(snap *snapshot.Snapshot, holders []*Holder) *CPUMap {
	if snap.PinsNoCPU() {
		return nil
	}
	m := &CPUMap{}
	if len(snap.CPUs) == 0 {
		m.Notes = []string{"Unknown: the CPU topology could not be read."}
	}
	if pool := snap.SharedPool; pool != nil {
		m.Notes = append(m.Notes, sharedPoolText(*pool))
	}
	holdersOfCPU := holdersByCPU(holders)
	cpus := snap.UsedCPUs()
	slices.SortFunc(cpus, func(a, b snapshot.UsedCPU) int {
		return cmp.Or(compareNodes(a.NUMA, b.NUMA), cmp.Compare(a.Core, b.Core), cmp.Compare(a.ID, b.ID))
	})

	var node *mappedNode
	for i, cpu := range cpus {
		if i == 0 || !cpu.NUMA.Same(cpus[i-1].NUMA) {
			node = &mappedNode{Name: NodeName(cpu.NUMA)}
			m.Nodes = append(m.Nodes, node)
		}
		if len(node.Cores) == 0 || cpu.Core != cpus[i-1].Core {
			node.Cores = append(node.Cores, nil)
		}
		mapped := mappedCPU{ID: cpu.ID, Holders: holdersOfCPU[cpu.ID], Marks: marksOf(cpu)}
		mapped.cpuSign = signOf(cpu.Use, mapped.Holders)
		last := len(node.Cores) - 1
		node.Cores[last] = append(node.Cores[last], mapped)
		node.Holders = appendNew(node.Holders, mapped.Holders...)
		if cpu.Use != snapshot.CPUHeld {
			m.Legend = appendNew(m.Legend, mapped.cpuSign)
		}
		m.Legend = appendNew(m.Legend, mapped.Marks...)
	}
	return m
}

// appendNew appends the items that the list does not have yet.
func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// holdersByCPU keeps one holder of each pod: the container if there is one, as that comes after its pod.
func holdersByCPU(holders []*Holder) map[int][]*Holder {
	byCPU := map[int][]*Holder{}
	for _, h := range holders {
		for _, id := range h.holding.CPUs.List() {
			ofOtherPods := slices.DeleteFunc(byCPU[id], func(other *Holder) bool { return other.Pod == h.Pod })
			byCPU[id] = append(ofOtherPods, h)
		}
	}
	return byCPU
}

func sharedPoolText(pool snapshot.IDSet) string {
	if pool.IsEmpty() {
		return "The shared pool is empty."
	}
	return fmt.Sprintf("The shared pool has %s: %s.", words.Counted(pool.Size(), "CPU"), words.CPUs(pool))
}

// writeCPUMap draws each core as a box, with its CPUs' numbers above their holders' keys, and any marks below those.
func writeCPUMap(s *text.Screen, m *CPUMap) {
	s.Heading("CPUs by core")
	var labelWidth, cpuWidth, threads int
	for _, node := range m.Nodes {
		labelWidth = max(labelWidth, text.Width(node.Name))
		for _, core := range node.Cores {
			threads = max(threads, len(core))
			for _, cpu := range core {
				cpuWidth = max(cpuWidth, text.Width(strconv.Itoa(cpu.ID)), text.Width(cpu.Symbol), text.Width(cpu.Signs()))
			}
		}
	}
	// A power of two, so that the lines follow the hardware's own groups.
	coresInLine := 16
	for coresInLine > 1 && len(text.Indent)+labelWidth+3+coresInLine*(threads*(cpuWidth+1)+2) > s.TextWidth() {
		coresInLine /= 2
	}
	for _, node := range m.Nodes {
		label := node.Name
		for cores := range slices.Chunk(node.Cores, coresInLine) {
			line := func(label string, cellOf func(mappedCPU) text.Cell) {
				cells := []text.Cell{text.Plain(fmt.Sprintf("%s%-*s ", text.Indent, labelWidth, label))}
				for _, core := range cores {
					cells = append(cells, text.Faint(" |"))
					for _, cpu := range core {
						c := cellOf(cpu)
						cells = append(cells, text.Cell{Text: fmt.Sprintf(" %*s", cpuWidth, c.Text), Tone: c.Tone})
					}
				}
				s.Line(append(cells, text.Faint(" |"))...)
			}
			line(label, func(cpu mappedCPU) text.Cell { return text.Faint(strconv.Itoa(cpu.ID)) })
			line("", func(cpu mappedCPU) text.Cell { return text.Cell{Text: cpu.Symbol, Tone: cpu.Tone} })
			if slices.ContainsFunc(slices.Concat(cores...), func(cpu mappedCPU) bool { return cpu.Marks != nil }) {
				line("", func(cpu mappedCPU) text.Cell { return text.Warn(cpu.Signs()) })
			}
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
	s.Note(words.Sentence(strings.Join(legend, "; ")))
	s.Say(m.Notes...)
}
