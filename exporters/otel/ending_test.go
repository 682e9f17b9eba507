package otel_test

import (
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestAResizesSpanSaysHowItEnded(t *testing.T) {
	closed := snapshot.ClosedResize{Start: at(0), Trace: traceRef(1), End: at(300), Outcome: snapshot.Abandoned, Ending: snapshot.Ending{
		EndedBy:   snapshot.PodEvicted,
		BlockedBy: snapshot.Blockage{State: snapshot.Deferred, Cause: snapshot.CauseCPU},
		Preempted: []snapshot.PodRef{{Namespace: "batch", Name: "job"}},
		EndUnseen: true,
	}}
	got := printed(t, nil, snapshot.ResizeClosed{ClosedResize: closed})[0].Attributes.byKey()
	for name, want := range map[string]string{
		"ended_by": "evicted", "blocked_by.state": "deferred", "blocked_by.cause": "cpu", "preempted": "[batch/job]", "end_unseen": "true",
	} {
		equal(t, name, want, got["podresources.resize."+name])
	}
}
