package report

import (
	"cmp"
	"io"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

// Checkpoint writes a state file's condition and, if it can be believed, its contents.
func Checkpoint(w io.Writer, contents snapshot.CheckpointContents, options Options) error {
	advice := words.ExplainCheckpoint(contents.Checkpoint)
	if options.JSON {
		if contents.Pods == nil && contents.State.HasData() {
			contents.Pods = []snapshot.CheckpointEntry{}
		}
		return writeJSON(w, struct {
			snapshot.CheckpointContents
			Explanation snapshot.Explanation `json:"explanation,omitzero"`
		}{contents, advice})
	}

	s := newScreen(w, options)
	var layout cell
	if contents.Layout != "" {
		layout = faint(" (layout: " + contents.Layout + ")")
	}
	state := checkpointStateCell(contents.State)
	if contents.Refusal != "" {
		state = cell{"refused", toneBad}
	}
	s.line(cell{contents.File, toneStrong}, plain(": "), state, layout)
	s.explain(indent, advice)
	if !contents.State.HasData() {
		return s.close()
	}

	if contents.Policy != "" {
		s.say("Policy: " + words.Clip(contents.Policy, words.MaxNameRunes))
	}
	if contents.SharedPool != nil {
		s.say("Shared pool: " + words.CPUs(*contents.SharedPool))
	}
	if len(contents.PinnedByNode) > 0 {
		s.heading("Held by pods")
		pinned := newTable("NUMA", "Resource", "Held")
		for _, block := range contents.PinnedByNode {
			pinned.add(plain(block.NUMA.String()), plain(block.Resource), plain(words.Bytes(block.Bytes)))
		}
		s.table(pinned)
	}
	if len(contents.Offered) > 0 {
		s.heading("Registered by plugins")
		offered := newTable("Resource", "Devices")
		for _, group := range contents.Offered {
			offered.add(plain(group.Resource), plain(deviceIDs(group, maxIDsOfOnePod)))
		}
		s.table(offered)
	}
	s.heading(words.Counted(len(contents.Pods), "pod"))
	if len(contents.Pods) > 0 {
		s.table(entriesTable(contents.Pods))
		s.note("A state file can keep pods that have gone.")
	}
	return s.close()
}

func entriesTable(pods []snapshot.CheckpointEntry) *table {
	t := newTable("Pod UID", "Pod", "Resize", "Container", "CPU req", "CPU limit", "Mem req", "Mem limit", "CPUs", "Pinned memory", "Devices")
	for _, pod := range pods {
		// Each layout holds only some of the fields, and the others get no column.
		var rows [][]cell
		if slices.ContainsFunc(pod.Size[:], snapshot.Amount.IsSet) || !pod.CPUs.IsEmpty() || len(pod.Memory) > 0 || len(pod.DRA) > 0 {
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
		t.addGroup([]cell{plain(cmp.Or(pod.UID, words.Unknown)), plain(name), {pod.ResizeStatus, toneWarn}}, rows)
	}
	return t
}

func entryRow(label string, entry snapshot.CheckpointEntry) []cell {
	row := []cell{plain(label)}
	for _, field := range snapshot.Fields() {
		switch amount := entry.Size[field]; {
		case amount.IsSet():
			row = append(row, plain(words.Amount(field, amount)))
		case amount == snapshot.Unset:
			row = append(row, faint(words.Unset))
		default:
			row = append(row, cell{})
		}
	}
	devices := words.FirstOf(entry.DRA, maxIDsOfHolder, func(device snapshot.DRADevice) string { return device.Claim + ": " + draName(device) })
	for _, group := range entry.Devices {
		devices += group.Resource + ": " + deviceIDs(group, maxIDsOfOnePod)
	}
	return append(row, plain(entry.CPUs.String()), plain(words.FirstOf(entry.Memory, maxIDsOfHolder, func(block snapshot.MemoryBlock) string {
		return block.Resource + " " + words.Bytes(block.Bytes) + " on " + nodeName(block.NUMA)
	})), plain(devices))
}
