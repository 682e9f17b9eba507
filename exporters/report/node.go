package report

import (
	"io"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/text"
	"github.com/podresources/podresources-exporter/internal/words"
)

// Node writes the node's resizes, findings, holders, CPU map and free resources.
func Node(w io.Writer, snap *snapshot.Snapshot, options Options) error {
	findings := FindingsOf(snap)
	if options.JSON {
		return text.WriteJSON(w, newSnapshotDocument(snap))
	}

	s := text.NewScreen(w, options.Color)
	s.Line(text.Strong("Node "+snap.Node), text.Plain(": "+CountsText(snap)+", "), FindingsSummary(findings))

	s.Heading("Resizes")
	resizes := resizesTable(snap)
	s.TableOr(resizes, NoResizesText(snap))
	if len(resizes.Rows) > 0 {
		s.Note("For the cause and the next step, run: inspect NAMESPACE/POD")
	}

	holders := KeyedHolders(snap)
	s.Heading("Holders")
	s.TableOr(HoldersTable(snap, holders), NoHoldersText(snap))
	s.Note(MisalignedText(holders))

	if devices := devicesTable(DeviceListsOf(snap, holders)); len(devices.Rows) > 0 {
		s.Heading("Devices")
		s.Table(devices)
	}

	s.Heading("CPUs by core")
	if len(snap.CPUs) == 0 {
		s.Say(NoTopologyText)
	} else {
		writeCPUMap(s, MapCPUs(snap, holders))
	}
	s.Say(SharedPoolText(snap))

	s.Heading("Free, of allocatable")
	s.TableOr(FreeTable(snap), NoAccountsText(snap))

	if len(snap.Rejected) > 0 {
		s.Heading("Rejected pods")
		s.Table(RejectedTable(snap))
	}
	writeFindings(s, "Findings besides resizes", BesidesResizes(findings), snap.TakenAt)
	return s.Close()
}

// CountsText counts no pods or resizes that could not be seen.
func CountsText(snap *snapshot.Snapshot) string {
	phrase := "pods unknown"
	if knowsPods(snap) || len(snap.Pods) > 0 {
		phrase = words.Counted(len(snap.Pods), "pod")
	}
	if resizes := len(ResizingPods(snap)); resizes > 0 || knowsPodStatus(snap) {
		phrase += ", " + words.Counted(resizes, "open resize")
	}
	return phrase
}
