package report

import (
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// Overview is a node's sections, which Node and the status page both lay out. Those that the node is known to have
// nothing for are empty.
type Overview struct {
	// Counts and Summary make the headline.
	Counts  string
	Summary text.Cell

	// Faults and Notes leave out the findings that Resizes tells of.
	Faults, Notes FindingList

	Resizes, Rejected, Requests, Policies, Holders, Free text.Section

	Devices []*DeviceList
	CPUs    *CPUMap
}

// NewOverview words a snapshot.
func NewOverview(snap *snapshot.Snapshot) *Overview {
	findings := FindingsOf(snap)
	holders := keyedHolders(snap)
	faults, notes := splitNotes(besidesResizes(findings))
	return &Overview{
		Counts:   countsText(snap),
		Summary:  FindingsSummary(findings),
		Faults:   faults,
		Notes:    notes,
		Resizes:  resizesSection(snap),
		Rejected: rejectedSection(snap),
		Requests: requestsSection(snap),
		Policies: policiesSection(snap),
		Holders:  holdersSection(snap, holders),
		Free:     freeSection(snap),
		Devices:  deviceListsOf(snap, holders),
		CPUs:     mapCPUs(snap, holders),
	}
}

// countsText counts no pods or resizes that could not be seen.
func countsText(snap *snapshot.Snapshot) string {
	counts := "pods unknown"
	if snap.KnowsPods() || len(snap.Pods) > 0 {
		counts = words.Counted(len(snap.Pods), "pod")
	}
	if resizes := len(ResizingPods(snap)); resizes > 0 || snap.KnowsPodStatus() {
		counts += ", " + words.Counted(resizes, "open resize")
	}
	return counts
}
