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
	var resources []string
	if snap.KnowsPodStatus() {
		resources = requests.Resources()
	}
	slices.SortFunc(resources, compareResources)
	t := text.NewTable("Resource", "Allocatable", "Admitted", "Pending", "Free", "Largest")
	var forScheduler []string
	for _, resource := range resources {
		amount := func(amount int64) string {
			return words.Quantity(snapshot.Quantity{Resource: resource, Amount: amount})
		}
		pending, _ := requests.Pending(resource)
		pendingCell := text.Faint("0")
		if pending > 0 {
			pendingCell = text.Warn(amount(pending))
		}
		allocatableCell, freeCell := text.Faint(words.Unknown), text.Faint(words.Unknown)
		free, isKnown := requests.Free(resource)
		if isKnown {
			allocatableCell = text.Plain(amount(snap.NodeAllocatable.Of(resource)))
			freeCell = text.Plain(amount(free))
		}
		if isKnown && pending > 0 {
			forScheduler = append(forScheduler, amount(max(free-pending, 0))+" of "+words.Resource(resource))
		}
		var takers []string
		takenBy := requests.TakenBy(resource)
		for _, taker := range takenBy[:min(len(takenBy), maxTakers)] {
			takers = append(takers, words.Name(taker.Pod.String())+" "+amount(taker.Amount))
		}
		if resource == snapshot.ResourcePods {
			takers = nil // each takes one
		}
		t.Add(text.Plain(words.Name(resource)), allocatableCell,
			text.Plain(amount(requests.Used(resource))), pendingCell, freeCell, text.Faint(strings.Join(takers, ", ")))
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
