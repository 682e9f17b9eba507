package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

const wholeCores = "whole cores"

// NodeName words a set of NUMA nodes.
func NodeName(numa snapshot.IDSet) string {
	if numa.IsEmpty() {
		return "No NUMA"
	}
	return "NUMA " + numa.String()
}

// compareNodes puts single nodes first, then groups of them, then no node at all.
func compareNodes(a, b snapshot.IDSet) int {
	if a.IsEmpty() || b.IsEmpty() {
		return cmp.Compare(b.Size(), a.Size())
	}
	return cmp.Or(cmp.Compare(a.Size(), b.Size()), a.Compare(b))
}

// nodeColumns names every NUMA node with a CPU, and each other set of nodes that has an account.
func nodeColumns(cpus []snapshot.CPU, accounts []snapshot.NUMAAccount) (names []string) {
	var sets []snapshot.IDSet
	for _, cpu := range cpus {
		if !cpu.NUMA.IsEmpty() {
			sets = append(sets, cpu.NUMA)
		}
	}
	for _, account := range accounts {
		sets = append(sets, account.NUMA)
	}
	slices.SortFunc(sets, compareNodes)
	for _, numa := range slices.CompactFunc(sets, snapshot.IDSet.Same) {
		names = append(names, NodeName(numa))
	}
	return names
}

// grid has figures by resource, and then by the name of their NUMA nodes.
type grid map[string]map[string]string

func (g grid) set(resourceName string, numa snapshot.IDSet, figure string) {
	if g[resourceName] == nil {
		g[resourceName] = map[string]string{}
	}
	g[resourceName][NodeName(numa)] = figure
}

// appendCells adds a resource's figures to a row. A dash is for a node that does not have it, as against one that is used up.
func (g grid) appendCells(row []text.Cell, resourceName string, columns []string) []text.Cell {
	for _, column := range columns {
		if figure, found := g[resourceName][column]; found {
			row = append(row, text.Plain(figure))
		} else {
			row = append(row, text.Faint("-"))
		}
	}
	return row
}

// FigureText words a figure of an account, which is nil where it is unknown.
func FigureText(resourceName string, figure *int64) string {
	if figure == nil {
		return words.Unknown
	}
	return words.Count(resourceName, *figure)
}

// addFreeCores adds a row of the whole cores that are free, if any are known.
func addFreeCores(t *text.Table, leading []text.Cell, snap *snapshot.Snapshot, columns []string) {
	cores := grid{}
	for _, free := range snap.FreeCores {
		cores.set(wholeCores, free.NUMA, strconv.Itoa(free.Cores))
	}
	if len(cores) > 0 && snap.KnowsFree() {
		t.Add(cores.appendCells(leading, wholeCores, columns)...)
	}
}

// resourceRank orders resources as a holder's rows are: CPUs, memory, huge pages, devices.
func resourceRank(name string) int {
	switch {
	case name == snapshot.ResourceCPU:
		return 0
	case name == snapshot.ResourceMemory:
		return 1
	case snapshot.IsInBytes(name):
		return 2
	default:
		return 3
	}
}

func compareResources(a, b string) int {
	return cmp.Or(cmp.Compare(resourceRank(a), resourceRank(b)), cmp.Compare(a, b))
}

// freeSection says how much of each resource is free, of what is allocatable, on each NUMA node.
func freeSection(snap *snapshot.Snapshot) text.Section {
	accounts, inKernel := grid{}, grid{}
	for _, account := range snap.NUMA {
		free := words.Unknown
		if snap.KnowsFree() {
			free = FigureText(account.Resource, account.Free)
		}
		accounts.set(account.Resource, account.NUMA, free+" of "+FigureText(account.Resource, account.Allocatable))
	}
	for _, block := range snap.KernelFreeHugePages {
		inKernel.set(block.Resource, block.NUMA, words.Bytes(block.Bytes))
	}

	columns := nodeColumns(snap.CPUs, snap.NUMA)
	t := text.NewTable(append([]string{"Resource"}, columns...)...)
	for _, name := range slices.SortedFunc(maps.Keys(accounts), compareResources) {
		t.Add(accounts.appendCells([]text.Cell{text.Plain(words.Name(name))}, name, columns)...)
		if name == snapshot.ResourceCPU {
			addFreeCores(t, []text.Cell{text.Plain(wholeCores)}, snap, columns)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(inKernel)) {
		t.Add(inKernel.appendCells([]text.Cell{text.Plain(name + " in the kernel")}, name, columns)...)
	}
	section := text.Section{Title: "Free, of allocatable", Table: t}
	if !snap.KnowsOffer() {
		section.IfEmpty = "Unknown: the kubelet has not said what it can hand out."
	} else if !snap.Allocatable.IsZero() {
		section.IfEmpty = "Unknown: what the kubelet hands out could not be placed on NUMA nodes."
	}
	if !snap.KnowsFree() {
		section.Notes = []string{"What is free is unknown while the kubelet does not answer."}
	}
	return section
}
