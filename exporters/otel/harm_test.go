package otel_test

import (
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestEachHarmIsASpanOfItsOwnUnderItsResize(t *testing.T) {
	kinds := []snapshot.FindingKind{
		snapshot.KindOOMAfterResize, snapshot.KindThrottledAfterResize, snapshot.KindStarvedAfterResize,
		snapshot.KindRestartingAfterResize, snapshot.KindEvictedAfterResize, snapshot.KindReplacementTooSmall,
	}
	resize := snapshot.ClosedResize{Pod: web(), End: at(10), Trace: traceRef(1)}
	var events []snapshot.Event
	for _, kind := range kinds {
		finding := snapshot.Finding{ID: string(kind), Kind: kind, Severity: snapshot.Warning, Container: "app", Title: "is hurt"}
		events = append(events, snapshot.ResizeAftermath{Resize: resize, Finding: finding, At: at(70)})
	}

	var got []snapshot.FindingKind
	ids := map[string]bool{}
	for _, s := range printed(t, nil, events...) {
		attributes := s.Attributes.byKey()
		got = append(got, snapshot.FindingKind(attributes["podresources.finding.kind"]))
		ids[s.SpanContext.SpanID] = true
		equal(t, "the span", []string{"resize.aftermath", "app", "Error", "is hurt"},
			[]string{s.Name, attributes["k8s.container.name"], s.Status.Code, s.Status.Description})
		equal(t, "the parent", printedIDs(resize.Trace), s.Parent)
		equal(t, "the times", []time.Time{at(10), at(70)}, []time.Time{s.StartTime, s.EndTime})
	}
	equal(t, "the kinds", kinds, got)
	equal(t, "distinct span IDs", len(kinds), len(ids))
}
