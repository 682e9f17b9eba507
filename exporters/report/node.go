package report

import (
	"io"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// Node writes what is wrong on the node, worst first, and then its requests, policies, holders and free resources.
func Node(w io.Writer, snap *snapshot.Snapshot, options Options) error {
	if options.JSON {
		return text.WriteJSON(w, newSnapshotDocument(snap))
	}

	s := text.NewScreen(w, options.Color)
	o := NewOverview(snap)
	s.Line(text.Strong("Node "+snap.Node), text.Plain(": "+o.Counts+", "), o.Summary)
	o.Faults.write(s, snap.TakenAt)
	o.Resizes.Notes = append(o.Resizes.Notes, "For the cause and the next step, run: inspect NAMESPACE/POD")
	s.Section(o.Resizes)
	s.Section(o.Rejected)
	o.Notes.write(s, snap.TakenAt)

	s.Section(o.Requests)
	s.Section(o.Policies)
	s.Section(o.Holders)
	s.Section(text.Section{Title: "Devices", Table: devicesTable(o.Devices)})
	if o.CPUs != nil {
		writeCPUMap(s, o.CPUs)
	}
	s.Section(o.Free)
	return s.Close()
}
