package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

func partLabel(container, volume string, isInit bool) string {
	switch {
	case volume != "":
		return "volume " + volume
	case container == "":
		return words.WholePod
	case isInit:
		return container + " (init)"
	default:
		return container
	}
}

// sizesSection has each size of a pod at every stage. Its legend explains the marks that the table has.
func sizesSection(pod *snapshot.Pod) text.Section {
	t := text.NewTable("Container", "")
	for _, at := range sizes.Stages() {
		t.Header = append(t.Header, at.String())
	}
	t.Header = append(t.Header, "")
	for _, part := range sizes.SizedParts(pod) {
		t.AddGroup([]text.Cell{text.Plain(partLabel(part.Container, part.Volume, part.Init))}, sizeRows(&part))
	}
	cells := slices.Concat(t.Rows...)
	var legend []string
	if slices.ContainsFunc(cells, func(c text.Cell) bool { return c.Tone == text.ToneWarn }) {
		legend = append(legend, `"*" differs from the stage before it`)
	}
	if slices.Contains(cells, text.Faint(words.Unknown)) {
		legend = append(legend, `"?" is not given by any source`)
	}
	return text.Section{
		Title: "Sizes", Table: t, IfEmpty: "Unknown: no source lists the pod's containers.", Notes: []string{words.Sentence(strings.Join(legend, "; "))},
	}
}

func sizeRows(part *sizes.SizedPart) (rows [][]text.Cell) {
	for _, field := range snapshot.Fields() {
		c := part.Compare(field)
		if part.Container == "" && !c.Differs[sizes.StageKernel] && !slices.ContainsFunc(c.Amounts[:sizes.StageKernel], snapshot.Amount.IsSet) {
			continue
		}
		row := []text.Cell{text.Plain(words.Setting(field.String()))}
		for _, at := range sizes.Stages() {
			amount := words.Amount(field, c.Amounts[at])
			var weight string
			if at == sizes.StageKernel && field == snapshot.CPURequest {
				weight = weightText(part.Cgroup)
			}
			switch {
			case c.Differs[at]:
				row = append(row, differingCell(cmp.Or(weight, amount)))
			case at == sizes.StageKernel && (!field.IsLimit() || part.Volume != ""):
				row = append(row, text.Plain(weight))
			case c.Amounts[at].IsSet():
				row = append(row, text.Plain(amount))
			default:
				row = append(row, text.Faint(amount))
			}
		}
		rows = append(rows, append(row, text.Faint(words.FirstOf(c.Allowances, len(c.Allowances), func(a sizes.Allowance) string { return string(a) }))))
	}
	if part.Container != "" && part.Cgroup != nil && !part.Cgroup.CPUs.IsEmpty() {
		rows = append(rows, kernelRow(part, snapshot.SettingCPUSet, words.CPUs(part.Cgroup.CPUs)))
	}
	if part.HasDrifted(snapshot.SettingMemoryNodes) && part.Cgroup != nil {
		rows = append(rows, kernelRow(part, snapshot.SettingMemoryNodes, words.CPUs(part.Cgroup.MemoryNodes)))
	}
	if part.Cgroup != nil && part.Cgroup.MemoryHigh > 0 {
		high := words.Amount(snapshot.MemoryLimit, snapshot.Amount(part.Cgroup.MemoryHigh))
		rows = append(rows, kernelRow(part, snapshot.SettingMemoryHigh, high))
	}
	return rows
}

// weightText is the kernel's form of a CPU request, or empty where that was not read.
func weightText(cgroup *snapshot.Cgroup) string {
	switch {
	case cgroup == nil:
		return ""
	case cgroup.CPUWeight > 0:
		return fmt.Sprint("weight ", cgroup.CPUWeight)
	case cgroup.CPUShares > 0:
		return fmt.Sprint(cgroup.CPUShares, " shares")
	default:
		return ""
	}
}

func differingCell(value string) text.Cell { return text.Warn(value + " *") }

func kernelRow(part *sizes.SizedPart, setting, has string) []text.Cell {
	value := text.Plain(has)
	if part.HasDrifted(setting) {
		value = differingCell(has)
	}
	return slices.Concat([]text.Cell{text.Plain(words.Setting(setting))}, make([]text.Cell, sizes.StageKernel), []text.Cell{value})
}
