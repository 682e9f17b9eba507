package report

import (
	"cmp"
	"io"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// Checkpoint writes a state file's condition and, if it can be believed, its contents.
func Checkpoint(w io.Writer, contents snapshot.CheckpointContents, options Options) error {
	advice := words.ExplainCheckpoint(contents.Checkpoint)
	if options.JSON {
		if contents.Pods == nil && contents.State.HasData() {
			contents.Pods = []snapshot.CheckpointEntry{}
		}
		return text.WriteJSON(w, struct {
			snapshot.CheckpointContents
			Explanation snapshot.Explanation `json:"explanation,omitzero"`
		}{contents, advice})
	}

	s := text.NewScreen(w, options.Color)
	layout := text.Faint(surround(" (layout: ", contents.Layout, ")"))
	state := checkpointStateCell(contents.State)
	if contents.Refusal != "" {
		state = text.Bad("refused")
	}
	s.Line(text.Strong(contents.File), text.Plain(": "), state, layout)
	s.Explain(text.Indent, advice)
	if !contents.State.HasData() {
		return s.Close()
	}

	s.Say(surround("Policy: ", words.Name(contents.Policy), ""))
	if contents.SharedPool != nil {
		s.Say("Shared pool: " + words.CPUs(*contents.SharedPool))
	}
	pinned := text.NewTable("NUMA", "Resource", "Held")
	for _, block := range contents.PinnedByNode {
		pinned.Add(text.Plain(block.NUMA.String()), text.Plain(block.Resource), text.Plain(words.Bytes(block.Bytes)))
	}
	s.Section(text.Section{Title: "Held by pods", Table: pinned})
	offered := text.NewTable("Resource", "Devices")
	for _, group := range contents.Offered {
		offered.Add(text.Plain(group.Resource), text.Plain(deviceIDs(group, MaxIDsOfOnePod)))
	}
	s.Section(text.Section{Title: "Registered by plugins", Table: offered})
	s.Heading(words.Counted(len(contents.Pods), "pod"))
	if len(contents.Pods) > 0 {
		s.Table(entriesTable(contents.Pods))
		s.Note("A state file can keep pods that have gone.")
	}
	return s.Close()
}

func entriesTable(pods []snapshot.CheckpointEntry) *text.Table {
	t := text.NewTable("Pod UID", "Pod", "Resize", "Container", "CPU req", "CPU limit", "Mem req", "Mem limit", "CPUs", "Pinned memory", "Devices")
	for _, pod := range pods {
		// Each layout holds only some of the fields, and the others get no column.
		var rows [][]text.Cell
		if pod.Size.HasAmount() || !pod.CPUs.IsEmpty() || len(pod.Memory) > 0 || len(pod.DRA) > 0 {
			rows = append(rows, entryRow(words.WholePod, pod))
		}
		for _, container := range pod.Containers {
			rows = append(rows, entryRow(container.Name, container))
		}
		for _, volume := range pod.Volumes {
			rows = append(rows, entryRow("volume "+volume.Name, volume))
		}
		var name string
		if pod.Name != "" {
			name = snapshot.PodRef{Namespace: pod.Namespace, Name: pod.Name}.String()
		}
		t.AddGroup([]text.Cell{text.Plain(cmp.Or(pod.UID, words.Unknown)), text.Plain(name), text.Warn(pod.ResizeStatus)}, rows)
	}
	return t
}

func entryRow(label string, entry snapshot.CheckpointEntry) []text.Cell {
	row := []text.Cell{text.Plain(label)}
	for _, field := range snapshot.Fields() {
		switch amount := entry.Size[field]; {
		case amount.IsSet():
			row = append(row, text.Plain(words.Amount(field, amount)))
		case amount == snapshot.Unset:
			row = append(row, text.Faint(words.Unset))
		default:
			row = append(row, text.Cell{})
		}
	}
	devices := words.FirstOf(entry.DRA, MaxIDsOfHolder, func(device snapshot.DRADevice) string { return device.Claim + ": " + draName(device) })
	for _, group := range entry.Devices {
		devices += group.Resource + ": " + deviceIDs(group, MaxIDsOfOnePod)
	}
	return append(row, text.Plain(entry.CPUs.String()), text.Plain(words.FirstOf(entry.Memory, MaxIDsOfHolder, func(block snapshot.MemoryBlock) string {
		return block.Resource + " " + words.Bytes(block.Bytes) + " on " + NodeName(block.NUMA)
	})), text.Plain(devices))
}
