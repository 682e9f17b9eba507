package report

import (
	"io"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

// Node writes the node's resizes, findings, holders, CPU map and free resources.
func Node(w io.Writer, snap *snapshot.Snapshot, options Options) error {
	findings := findingsOf(snap)
	if options.JSON {
		return writeJSON(w, newSnapshotDocument(snap))
	}

	s := newScreen(w, options)
	s.line(cell{"Node " + snap.Node, toneStrong}, plain(": "+censusText(snap)+", "), findingsSummary(findings))

	s.heading("Resizes")
	resizes := resizesTable(snap)
	s.tableOr(resizes, noResizesText(snap))
	if len(resizes.Rows) > 0 {
		s.note("For the cause and the next step, run: inspect NAMESPACE/POD")
	}

	holders := keyedHolders(snap)
	s.heading("Holders")
	s.tableOr(holdersTable(snap, holders), noHoldersText(snap))
	s.note(misalignedText(holders))

	if devices := devicesTable(deviceListsOf(snap, holders)); len(devices.Rows) > 0 {
		s.heading("Devices")
		s.table(devices)
	}

	s.heading("CPUs by core")
	if len(snap.CPUs) == 0 {
		s.say(noTopologyText)
	} else {
		s.cpuMap(mapCPUs(snap, holders))
	}
	s.say(sharedPoolText(snap))

	s.heading("Free, of allocatable")
	s.tableOr(freeTable(snap), noAccountsText(snap))

	if len(snap.Rejected) > 0 {
		s.heading("Rejected pods")
		s.table(rejectedTable(snap))
	}
	s.findings("Findings besides resizes", besidesResizes(findings), snap.TakenAt)
	return s.close()
}

// censusText counts no pods or resizes that could not be seen.
func censusText(snap *snapshot.Snapshot) string {
	text := "pods unknown"
	if knowsPods(snap) || len(snap.Pods) > 0 {
		text = words.Counted(len(snap.Pods), "pod")
	}
	if resizes := len(resizingPods(snap)); resizes > 0 || knowsPodStatus(snap) {
		text += ", " + words.Counted(resizes, "open resize")
	}
	return text
}
