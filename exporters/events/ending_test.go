package events

import (
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestTheEventThatClearsAResizeSaysHowItEnded(t *testing.T) {
	const cleared = "This no longer holds: resize is deferred."
	began, web := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), pod("shop", "web")
	closed := func(end time.Time, endedBy snapshot.EndedBy) []snapshot.ClosedResize {
		blockedBy := snapshot.Blockage{State: snapshot.Deferred, Cause: snapshot.CauseCPU}
		return []snapshot.ClosedResize{{Pod: web, End: end, Ending: snapshot.Ending{EndedBy: endedBy, BlockedBy: blockedBy}}}
	}
	for name, test := range map[string]struct {
		after snapshot.State
		want  string
	}{
		"evicted, and gone": {
			snapshot.State{RecentResizes: closed(began.Add(time.Minute), snapshot.PodEvicted)}, cleared + " Its pod was evicted. It had been deferred (cpu).",
		},
		"deleted, and gone": {snapshot.State{RecentResizes: closed(began.Add(time.Minute), snapshot.PodDeleted)}, ""},
		"room was made in another namespace": {
			snapshot.State{Pods: []snapshot.Pod{{PodRef: web, Resize: &snapshot.Resize{Preempted: []snapshot.PodRef{pod("ml", "trainer")}}}}},
			cleared + " While it waited, the scheduler preempted 1 pod of lower priority.",
		},
		"an earlier resize is not this one": {
			snapshot.State{Pods: []snapshot.Pod{{PodRef: web}}, RecentResizes: closed(began.Add(-time.Hour), "")}, cleared,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			deferred := resize("deferred", "Wait.")
			deferred.FirstSeen = began
			s.show(deferred)
			s.expectReasons("at first", "web", "ResizeFinding")

			var got string
			for range 2 {
				s.now = s.now.Add(time.Minute)
				s.writer.schedule.update(&snapshot.Snapshot{Node: "n1", TakenAt: s.now, State: &test.after})
			}
			for _, write := range s.writer.schedule.take() {
				got += write.event.Message
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
