package resize

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func web() snapshot.Workload { return snapshot.Workload{Type: "deployment", Name: "web"} }

func closedAs(outcome snapshot.Outcome, ending snapshot.Ending, restarted ...string) snapshot.ResizeClosed {
	return snapshot.ResizeClosed{ClosedResize: snapshot.ClosedResize{Pod: snapshot.PodRef{Namespace: "shop"}, Workload: web(), Outcome: outcome, Ending: ending, Restarted: restarted}}
}

// followedBy returns the event of the last of a resize's consequences.
func followedBy(closed snapshot.ResizeClosed, severities ...snapshot.Severity) snapshot.ResizeAftermath {
	event := snapshot.ResizeAftermath{Resize: snapshot.ClosedResize{Pod: closed.Pod, Workload: closed.Workload, Outcome: closed.Outcome, Restarted: closed.Restarted}}
	for i, severity := range severities {
		event.Finding = snapshot.Finding{ID: fmt.Sprint(i), Severity: severity}
		event.Resize.Aftermath = append(event.Resize.Aftermath, snapshot.Consequence{FindingID: event.Finding.ID, Severity: severity})
	}
	return event
}

func count(c *Counter, now time.Time, pods []snapshot.Pod, events ...snapshot.Event) []snapshot.WorkloadResizes {
	state := &snapshot.State{Pods: pods}
	c.Update(now, state, events)
	return state.WorkloadResizes
}

func TestWhatEachResizeCountsAs(t *testing.T) {
	type counts = snapshot.WorkloadResizes
	type events = []snapshot.Event
	plain, restarting := closedAs(snapshot.Completed, snapshot.Ending{}), closedAs(snapshot.Completed, snapshot.Ending{}, "app", "proxy")
	for name, test := range map[string]struct {
		events events
		want   counts
	}{
		"in place":           {events{plain}, counts{Closed: 1, InPlace: 1}},
		"reverted":           {events{closedAs(snapshot.Reverted, snapshot.Ending{})}, counts{Closed: 1}},
		"two restarts":       {events{restarting}, counts{Closed: 1, Restarted: 1}},
		"evicted":            {events{closedAs(snapshot.Abandoned, snapshot.Ending{EndedBy: snapshot.PodEvicted})}, counts{Closed: 1, Evicted: 1}},
		"itself preempted":   {events{closedAs(snapshot.Abandoned, snapshot.Ending{EndedBy: snapshot.PodPreempted})}, counts{Closed: 1}},
		"two were preempted": {events{closedAs(snapshot.Completed, snapshot.Ending{Preempted: make([]snapshot.PodRef, 2)})}, counts{Closed: 1, Preempted: 1}},
		"a note followed":    {events{plain, followedBy(plain, snapshot.Info)}, counts{Closed: 1, InPlace: 1}},
		"harm after a note":  {events{plain, followedBy(plain, snapshot.Info, snapshot.Warning)}, counts{Closed: 1, InPlace: 1, Harmful: 1}},
		"two harms of one": {
			events{plain, plain, followedBy(plain, snapshot.Warning), followedBy(plain, snapshot.Warning, snapshot.Warning)}, counts{Closed: 2, InPlace: 2, Harmful: 1},
		},
		"harm after a restart": {events{plain, restarting, followedBy(restarting, snapshot.Warning)}, counts{Closed: 2, InPlace: 1, Restarted: 1}},
	} {
		test.want.Namespace, test.want.Workload, test.want.LastAt = "shop", web(), epoch()
		if diff := cmp.Diff([]counts{test.want}, count(&Counter{}, epoch(), nil, test.events...)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestCountsLastFromAFirstResizeUntilADayAfterTheLast(t *testing.T) {
	resizing := []snapshot.Pod{{PodRef: snapshot.PodRef{Namespace: "shop"}, Status: &snapshot.PodStatus{Workload: web()}, Resize: &snapshot.Resize{}}}
	first := &Counter{}
	atZero := count(first, epoch(), resizing)
	closedAt := epoch().Add(3 * countedFor)
	if got := count(first, closedAt, resizing); len(got) != 1 || !cmp.Equal(got, atZero) || !first.Deadline().IsZero() {
		t.Errorf("while the first is open, the counts went from %v to %v, with the deadline %v", atZero, got, first.Deadline())
	}
	count(first, closedAt, nil, closedAs(snapshot.Completed, snapshot.Ending{}))
	if atZero[0].Closed != 0 {
		t.Error("a published snapshot has changed")
	}

	next := &Counter{}
	next.Restore(slices.Repeat(first.Records(), 2), closedAt.Add(time.Hour))
	if got := count(next, closedAt.Add(countedFor-time.Second), nil); len(got) != 1 || got[0].Closed != 1 || !next.Deadline().Equal(closedAt.Add(countedFor)) {
		t.Errorf("after a restart the counts are %v, with the deadline %v", got, next.Deadline())
	}
	if got := count(next, next.Deadline(), nil); len(got) != 0 || !next.Deadline().IsZero() {
		t.Errorf("a day later the counts are %v, with the deadline %v", got, next.Deadline())
	}
}

func TestOnlyTheMostRecentWorkloadsAreCounted(t *testing.T) {
	counter := &Counter{}
	for i := range maxWorkloads + 10 {
		closed := closedAs(snapshot.Completed, snapshot.Ending{})
		closed.Workload.Name = fmt.Sprintf("job-%04d", i)
		count(counter, second(i), nil, closed)
	}
	if got := counter.Records(); len(got) != maxWorkloads || got[0].Workload.Name != "job-0010" {
		t.Errorf("it has %d, from %s on", len(got), got[0].Workload.Name)
	}
}
