package report

import (
	"maps"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

func policiesSection(snap *snapshot.Snapshot) text.Section {
	section := text.Section{Title: "Kubelet's policies"}
	config := snap.Config
	if config == nil {
		section.IfEmpty = "Unknown: the kubelet's configuration has not been read. " + words.SourceRemedy(snap.Sources, snapshot.SourceConfig)
		return section
	}
	t := text.NewTable("Manager", "Policy", "Scope", "Options")
	t.Add(text.Plain("CPU"), text.Plain(config.CPUPolicy), text.Cell{}, optionsCell(config.CPUOptions))
	t.Add(text.Plain("memory"), text.Plain(config.MemoryPolicy))
	t.Add(text.Plain("topology"), text.Plain(config.TopologyPolicy), text.Plain(config.TopologyScope), optionsCell(config.TopologyOptions))
	section.Table = t
	section.Notes = []string{lastReadText(snap, snapshot.SourceConfig)}
	return section
}

func optionsCell(options map[string]string) text.Cell {
	return text.Plain(words.FirstOf(slices.Sorted(maps.Keys(options)), words.MaxNamesInSentence, func(name string) string { return name + "=" + options[name] }))
}
