package resize

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podresources/podresources-exporter/collector/internal/source/pods"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func play(t *testing.T, release string) *timeline {
	t.Helper()
	events, err := recording.Events(release)
	if err != nil {
		t.Fatal(err)
	}
	l := newTimeline(events[0].At)
	for _, event := range events {
		l.wait(event.At.Sub(l.now))
		if pod := pods.Trim(event.Pod); event.Type == watch.Deleted {
			l.remove(pod.NodeUID)
		} else {
			l.see(new(pod.Publish()))
		}
	}
	l.wait(time.Hour)
	return l
}

func TestTheOutcomesOfEachRecording(t *testing.T) {
	before132 := map[string]string{"odd": "completed ", "trainer": "completed completed ", "cache": "reverted ", "notebook": "abandoned ", "web": "open"}
	withConditions := map[string]string{"odd": "completed ", "trainer": "reverted ", "cache": "reverted ", "notebook": "abandoned ", "web": "completed completed "}
	for release, want := range map[string]map[string]string{
		"1.29.4": before132,
		"1.31.4": before132,
		"1.32.3": {"odd": "open", "trainer": "reverted ", "cache": "reverted ", "notebook": "abandoned ", "web": "completed completed "},
		"1.33.4": withConditions,
		"1.34.3": withConditions,
		"1.37.2": {"odd": "completed ", "trainer": "reverted ", "cache": "reverted ", "pooled": "completed ", "web": "completed completed "},
	} {
		l, got := play(t, release), map[string]string{}
		for _, event := range l.events {
			if closed, isClosed := event.(snapshot.ResizeClosed); isClosed {
				got[closed.Pod.Name] += string(closed.Outcome) + " "
			}
		}
		for uid, pod := range l.live {
			if l.openResize(uid) != nil {
				got[pod.Name] += "open"
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", release, diff)
		}
	}
}

// The kubelet restarts at second 193. It drops every condition, and shows the error as plain progress until 206.
func TestAKubeletRestartInterruptsNoState(t *testing.T) {
	l := play(t, "1.34.3")
	for pod, want := range map[string]string{
		"web": "proposed 121-123, in_progress 123-126, COMPLETED 121-126, " +
			"proposed 150-150, deferred:cpu 150-257, in_progress 257-260, COMPLETED 150-260",
		"trainer":  "proposed 151-151, infeasible:static_cpu_policy 151-240, REVERTED 151-240",
		"notebook": "proposed 151-151, infeasible:node_capacity 151-248, ABANDONED 151-248",
		"cache":    "proposed 150-151, in_progress 151-152, proposed 179-179, deferred:cpu 179-240, error:memory_in_use 152-240, REVERTED 150-240",
	} {
		if got := l.story(pod); got != want {
			t.Errorf("%s:\n got %s\nwant %s", pod, got, want)
		}
	}
}
