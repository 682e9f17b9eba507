package report

import (
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/kubelet/room"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

const maxTakers = 3

// requestsSection sets the pods' requests against what the Node can give.
func requestsSection(snap *snapshot.Snapshot) text.Section {
	requests := room.Of(snap.State)
	var totals []room.Total
	if snap.KnowsPodStatus() {
		totals = requests.Totals()
	}
	slices.SortFunc(totals, func(a, b room.Total) int { return compareResources(a.Resource, b.Resource) })
	t := text.NewTable("Resource", "Allocatable", "Admitted", "Pending", "Free", "Largest")
	var forScheduler []string
	for _, total := range totals {
		amount := func(amount int64) string {
			return words.Quantity(snapshot.Quantity{Resource: total.Resource, Amount: amount})
		}
		figure := func(value *int64) text.Cell {
			if value == nil {
				return text.Faint(words.Unknown)
			}
			return text.Plain(amount(*value))
		}
		pending := text.Faint("0")
		if total.Pending > 0 {
			pending = text.Warn(amount(total.Pending))
		}
		if total.Pending > 0 && total.Free != nil {
			forScheduler = append(forScheduler, amount(total.FreeForScheduler())+" of "+words.Resource(total.Resource))
		}
		var takers []string
		takenBy := requests.TakenBy(total.Resource)
		for _, taker := range takenBy[:min(len(takenBy), maxTakers)] {
			takers = append(takers, words.Clip(taker.Pod.String(), words.MaxNameRunes)+" "+amount(taker.Amount))
		}
		if total.Resource == snapshot.ResourcePods {
			takers = nil // each takes one
		}
		t.Add(text.Plain(words.Clip(total.Resource, words.MaxNameRunes)), figure(total.Allocatable), figure(&total.Admitted), pending, figure(total.Free), text.Faint(strings.Join(takers, ", ")))
	}

	section := text.Section{Title: "Requests", Table: t, IfEmpty: "Unknown: pod status is not available for every pod."}
	if forScheduler != nil {
		section.Notes = append(section.Notes, "Pending is what deferred resizes ask for beyond what they have. The scheduler counts it as taken, and so sees "+
			strings.Join(forScheduler, " and ")+" free for a new pod.")
	}
	if len(snap.NodeAllocatable) == 0 {
		section.Notes = append(section.Notes, "What is allocatable is unknown, because the Node has not been read. "+
			words.SourceRemedy(snap.Sources, snapshot.SourceNode))
	}
	return section
}
