package resize

import (
	"reflect"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func second(number int) time.Time { return epoch().Add(time.Duration(number) * time.Second) }

func askedAt(number int, pod *snapshot.Pod) *snapshot.Pod {
	pod.Status.ResizeAskedAt = second(number)
	return pod
}

// throughRestart plays steps with no exporter from second 50 to second 100.
func throughRestart(steps steps) *timeline {
	l := newTimeline(epoch())
	for second := range 200 {
		if pod, changes := steps[second]; pod != nil {
			l.see(pod)
		} else if changes {
			l.remove("web-1")
		}
		switch second {
		case 50:
			l.restart()
		case 100:
			l.regainWatch()
		}
		l.wait(time.Second)
	}
	return l
}

func (l *timeline) closed() (all []snapshot.ResizeClosed) {
	for _, event := range l.events {
		if closed, isClosed := event.(snapshot.ResizeClosed); isClosed {
			all = append(all, closed)
		}
	}
	return all
}

func TestResizesThroughARestart(t *testing.T) {
	for name, test := range map[string]struct {
		steps     steps
		want      string
		endUnseen bool
	}{
		"nothing happened":      {steps{0: askedAt(-500, settledAt(100))}, "", false},
		"one that had closed":   {steps{0: settledAt(100), 10: askedAt(10, settledAt(200))}, "COMPLETED 10-10", false},
		"one that was settling": {steps{0: settledAt(100), 48: askedAt(48, settledAt(200))}, "COMPLETED 48-48", false},
		"made while none ran":   {steps{0: settledAt(100), 70: askedAt(70, settledAt(200))}, "COMPLETED 70-100", true},
		"made while none ran, under a time that is old": {
			steps{0: askedAt(-500, settledAt(100)), 70: askedAt(-500, settledAt(200))}, "COMPLETED 50-100", true,
		},
		"one settling, and another while none ran": {
			steps{0: settledAt(100), 48: askedAt(48, settledAt(200)), 70: askedAt(70, settledAt(300))}, "COMPLETED 48-48, COMPLETED 70-100", true,
		},
		"still deferred, and dated anew by the kubelet": {
			steps{0: settledAt(100), 10: deferredSince(second(10)), 70: deferredSince(second(70))}, "stuck 130, deferred:cpu 10-, OPEN 10-", false,
		},
		"stuck is not told again": {steps{0: deferredSince(second(-300))}, "stuck -180, deferred:cpu -300-, OPEN -300-", false},
		"admitted while none ran": {
			steps{0: settledAt(100), 10: deferredSince(second(10)), 70: settledAt(900)}, "deferred:cpu 10-100, COMPLETED 10-100", true,
		},
		"admitted afterwards": {
			steps{0: settledAt(100), 10: deferredSince(second(10)), 110: settledAt(900)}, "deferred:cpu 10-110, COMPLETED 10-110", false,
		},
		"taken back while none ran": {
			steps{0: settledAt(100), 10: deferredSince(second(10)), 70: settledAt(100)}, "deferred:cpu 10-100, REVERTED 10-100", true,
		},
		"the pod went while none ran": {
			steps{0: settledAt(100), 10: deferredSince(second(10)), 70: nil}, "deferred:cpu 10-100, ABANDONED 10-100", true,
		},
		"a status that has fallen silent is no agreement": {
			steps{0: settledAt(100), 40: webAt(200, 100, 100, 100), 70: webAt(200, 0, 0, 0)}, "stuck 160, proposed 40-, OPEN 40-", false,
		},
		"a change before it was admitted": {steps{0: webAt(100, 0, 0, 0), 70: settledAt(200)}, "", false},
	} {
		l := throughRestart(test.steps)
		closed := l.closed()
		endUnseen := len(closed) > 0 && closed[len(closed)-1].EndUnseen
		if got := l.story("web"); got != test.want || endUnseen != test.endUnseen {
			t.Errorf("%s:\n got %s, with its end unseen: %t\nwant %s, %t", name, got, endUnseen, test.want, test.endUnseen)
		}
	}
}

func TestAResizeKeepsItsOldSizeAndARandomTrace(t *testing.T) {
	l := newTimeline(epoch())
	l.see(settledAt(100))
	l.see(deferredSince(epoch()))
	before := l.openResize("web-1")
	l.restart()
	l.restart() // an exporter that never saw the pods hands on what it was given
	if shown := l.RestoredPods(); len(shown) != 1 || !reflect.DeepEqual(shown[0].Resize, before) {
		t.Errorf("before the pods are seen, it shows %+v, want %+v", shown, before)
	}
	l.see(settledAt(900))
	l.regainWatch()
	l.wait(time.Minute)
	if got := l.closed()[0]; got.Trace != before.Trace || got.Changes[0].Old[snapshot.CPURequest] != 100 {
		t.Errorf("it closed as %+v, want the trace %v and the old size", got, before.Trace)
	}
}

func TestASettledSizeOutlivesAnExporterThatNeverSawThePods(t *testing.T) {
	l := newTimeline(epoch())
	l.see(settledAt(100))
	l.restart()
	l.wait(time.Minute)
	l.restart()
	l.see(askedAt(30, settledAt(200)))
	l.regainWatch()
	l.wait(time.Minute)
	if got, want := l.story("web"), "COMPLETED 30-60"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatIsNoChangeOfSizeChangesNoRecord(t *testing.T) {
	failing := func(message string) *snapshot.Pod {
		return webAt(50, 50, 100, 100, snapshot.ResizeState{Name: snapshot.Error, Cause: snapshot.CauseMemoryInUse, Message: message, Since: epoch()})
	}
	for name, pods := range map[string][2]*snapshot.Pod{
		"a container that restarts":     {settledAt(100), changed(webAt(100, 100, 0, 0), func(pod *snapshot.Pod) { pod.Containers[0].Running = false })},
		"a message with another figure": {failing("usage 1"), failing("usage 2")},
	} {
		l := newTimeline(epoch())
		l.see(pods[0])
		before := l.Records()
		l.wait(time.Minute)
		l.see(pods[1])
		if after := l.Records(); len(after) != 1 || !reflect.DeepEqual(before, after) {
			t.Errorf("%s: the records went from %+v to %+v", name, before, after)
		}
	}
}

func TestAnUnsoundResizeIsFoundAnew(t *testing.T) {
	for name, spoil := range map[string]func(*records.OpenResize){
		"the clock was set back":   func(open *records.OpenResize) { open.AgreedAt = second(3600) },
		"a state before the start": func(open *records.OpenResize) { open.States[0].Since = second(-3600) },
		"no start":                 func(open *records.OpenResize) { open.Start = time.Time{} },
		"no trace":                 func(open *records.OpenResize) { open.Trace.SpanID = "" },
	} {
		first := newTimeline(epoch())
		first.see(deferredSince(epoch()))
		saved := records.Resizes{Pods: first.Records()}
		spoil(saved.Pods[0].Open)
		next := newTimeline(second(10))
		next.Restore(saved, epoch(), next.now)
		if restored := next.RestoredPods(); restored != nil {
			t.Errorf("%s: it restored %+v", name, restored)
		}
		next.see(deferredSince(epoch()))
		if got, want := next.story("web"), "deferred:cpu -10-, OPEN -10-"; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
