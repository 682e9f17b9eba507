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

const (
	wholeCores = "whole cores"
	// notThereText is for a resource that a NUMA node does not have, as against one that is used up.
	notThereText = "-"
)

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

// nodeColumns lists every NUMA node with a CPU, and each other set of nodes that has an account.
func nodeColumns(cpus []snapshot.CPU, accounts []snapshot.NUMAAccount) (columns []snapshot.IDSet) {
	add := func(numa snapshot.IDSet) {
		if !slices.ContainsFunc(columns, func(column snapshot.IDSet) bool { return column.Same(numa) }) {
			columns = append(columns, numa)
		}
	}
	for _, cpu := range cpus {
		if !cpu.NUMA.IsEmpty() {
			add(cpu.NUMA)
		}
	}
	for _, account := range accounts {
		add(account.NUMA)
	}
	slices.SortFunc(columns, compareNodes)
	return columns
}

func nodeNames(columns []snapshot.IDSet) (names []string) {
	for _, column := range columns {
		names = append(names, NodeName(column))
	}
	return names
}

func findAccount(accounts []snapshot.NUMAAccount, resourceName string, numa snapshot.IDSet) *snapshot.NUMAAccount {
	for i := range accounts {
		if accounts[i].Resource == resourceName && accounts[i].NUMA.Same(numa) {
			return &accounts[i]
		}
	}
	return nil
}

// FigureText words a figure of an account, which is nil where it is unknown.
func FigureText(resourceName string, figure *int64) string {
	if figure == nil {
		return words.Unknown
	}
	return words.Count(resourceName, *figure)
}

func freeCoreCells(snap *snapshot.Snapshot, columns []snapshot.IDSet) []text.Cell {
	cells := make([]text.Cell, len(columns))
	for i, column := range columns {
		cells[i] = text.Faint(notThereText)
		for _, free := range snap.FreeCores {
			if free.NUMA.Same(column) {
				cells[i] = text.Plain(strconv.Itoa(free.Cores))
			}
		}
	}
	return cells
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
	var resources []string
	for _, account := range snap.NUMA {
		resources = append(resources, account.Resource)
	}
	slices.SortFunc(resources, compareResources)
	columns := nodeColumns(snap.CPUs, snap.NUMA)
	t := text.NewTable(append([]string{"Resource"}, nodeNames(columns)...)...)
	for _, name := range slices.Compact(resources) {
		row := []text.Cell{text.Plain(words.Clip(name, words.MaxNameRunes))}
		for _, column := range columns {
			c := text.Faint(notThereText)
			if account := findAccount(snap.NUMA, name, column); account != nil {
				free := words.Unknown
				if snap.KnowsFree() {
					free = FigureText(name, account.Free)
				}
				c = text.Plain(free + " of " + FigureText(name, account.Allocatable))
			}
			row = append(row, c)
		}
		t.Add(row...)
		if name == snapshot.ResourceCPU && len(snap.FreeCores) > 0 && snap.KnowsFree() {
			t.AddGroup([]text.Cell{text.Plain(wholeCores)}, [][]text.Cell{freeCoreCells(snap, columns)})
		}
	}
	addKernelFree(t, snap.KernelFreeHugePages, columns)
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

// addKernelFree adds a row for each size of huge pages.
func addKernelFree(t *text.Table, free []snapshot.MemoryBlock, columns []snapshot.IDSet) {
	rows := map[string][]text.Cell{}
	for _, block := range free {
		if rows[block.Resource] == nil {
			rows[block.Resource] = slices.Repeat([]text.Cell{text.Faint(notThereText)}, len(columns))
		}
		if i := slices.IndexFunc(columns, block.NUMA.Same); i >= 0 {
			rows[block.Resource][i] = text.Plain(words.Bytes(block.Bytes))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		t.AddGroup([]text.Cell{text.Plain(name + " in the kernel")}, [][]text.Cell{rows[name]})
	}
}
