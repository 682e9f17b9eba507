package resize

import (
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func changed(pod *snapshot.Pod, change func(*snapshot.Pod)) *snapshot.Pod {
	change(pod)
	return pod
}

func deferredSince(since time.Time) *snapshot.Pod {
	return webAt(900, 100, 100, 100, condition(snapshot.Deferred, snapshot.CauseCPU, since))
}

// steps gives the pod at each second. Nil deletes it.
type steps map[int]*snapshot.Pod

func storyOf(steps steps, seconds int) string {
	l := newTimeline(epoch())
	for second := range seconds {
		if pod, changes := steps[second]; pod != nil {
			l.see(pod)
		} else if changes {
			l.remove("web-1")
		}
		l.wait(time.Second)
	}
	return l.story("web")
}

func TestResizeStories(t *testing.T) {
	at := func(second int) time.Time { return epoch().Add(time.Duration(second) * time.Second) }
	askedAt := func(second int) func(*snapshot.Pod) {
		return func(pod *snapshot.Pod) { pod.Status.ResizeAskedAt = at(second) }
	}
	noStatus := func(pod *snapshot.Pod) { pod.Status = nil }
	failing := condition(snapshot.Error, snapshot.CauseMemoryInUse, at(10))
	for name, test := range map[string]struct {
		steps steps
		want  string
	}{
		"each stage in turn": {
			steps{0: settledAt(100), 10: webAt(200, 100, 100, 100), 12: webAt(200, 200, 100, 100), 15: settledAt(200)},
			"proposed 10-12, in_progress 12-15, COMPLETED 10-15",
		},
		"done when first seen": {steps{0: settledAt(100), 10: settledAt(200)}, "COMPLETED 10-10"},
		"a second change while it settles is the same resize": {
			steps{0: settledAt(100), 10: settledAt(200), 13: settledAt(300)}, "COMPLETED 10-13",
		},
		"a second change after it settled is another": {
			steps{0: settledAt(100), 10: settledAt(200), 16: settledAt(100)}, "COMPLETED 10-10, COMPLETED 16-16",
		},
		"a size that was reached is not reverted, however soon the next change is seen": {
			steps{0: settledAt(100), 10: settledAt(200), 11: settledAt(100)}, "COMPLETED 10-10, COMPLETED 11-11",
		},
		"two requests a minute apart that are seen together": {
			steps{0: settledAt(100), 100: changed(settledAt(200), askedAt(10)), 101: changed(settledAt(300), askedAt(70))},
			"COMPLETED 100-100, COMPLETED 101-101",
		},
		"a pod that goes just after it reached its size": {steps{0: settledAt(100), 10: settledAt(200), 11: nil}, "COMPLETED 10-10"},
		"taken back": {
			steps{0: settledAt(100), 10: deferredSince(at(10)), 40: settledAt(100)}, "deferred:cpu 10-40, REVERTED 10-40",
		},
		"the pod finishes, which drops its conditions": {
			steps{0: settledAt(100), 10: deferredSince(at(10)), 40: changed(settledAt(900), func(pod *snapshot.Pod) { pod.Status.Phase = "Succeeded" })},
			"deferred:cpu 10-40, ABANDONED 10-40",
		},
		"the pod is being deleted": {
			steps{0: settledAt(100), 10: deferredSince(at(10)), 40: changed(webAt(900, 100, 100, 100), func(pod *snapshot.Pod) { pod.Status.Deleting = true })},
			"deferred:cpu 10-40, ABANDONED 10-40",
		},
		"a pod made again inherits nothing": {
			steps{0: settledAt(100), 10: deferredSince(at(10)), 20: nil, 21: changed(settledAt(500), func(pod *snapshot.Pod) { pod.UID, pod.NodeUID = "web-2", "web-2" })},
			"deferred:cpu 10-20, ABANDONED 10-20",
		},
		"stuck is told once": {steps{0: settledAt(100), 10: deferredSince(at(10))}, "stuck 130, deferred:cpu 10-, OPEN 10-"},
		"a new cause keeps the clock": {
			steps{0: settledAt(100), 100: deferredSince(at(100)), 150: webAt(900, 100, 100, 100, condition(snapshot.Deferred, snapshot.CauseMemory, at(150)))},
			"deferred:memory 100-, OPEN 100-",
		},
		"a minute of silence ends a refusal": {
			steps{0: settledAt(100), 90: deferredSince(at(90)), 100: webAt(900, 100, 100, 100)},
			"deferred:cpu 90-160, proposed 160-, OPEN 90-",
		},
		"plain progress does not replace an error": {
			steps{0: settledAt(100), 100: webAt(50, 50, 100, 100, failing), 150: webAt(50, 50, 100, 100, condition(snapshot.InProgress, "", at(150)))},
			"error:memory_in_use 100-, OPEN 100-",
		},
		"a condition keeps it open although the sizes agree": {
			steps{0: settledAt(100), 100: webAt(100, 100, 100, 100, condition(snapshot.InProgress, "", at(100)))},
			"in_progress 100-, OPEN 100-",
		},
		"found at start, with a condition that a restart dated anew": {
			steps{0: changed(deferredSince(at(-20)), askedAt(-300))}, "stuck -180, deferred:cpu -300-, OPEN -300-",
		},
		"found at start, with a spec that was written again": {
			steps{0: changed(deferredSince(at(-300)), askedAt(-20))}, "stuck -180, deferred:cpu -300-, OPEN -300-",
		},
		"found at start, while the kubelet restarts": {
			steps{0: changed(webAt(900, 100, 100, 100), askedAt(-300)), 10: changed(deferredSince(at(10)), askedAt(-300))},
			"stuck -180, deferred:cpu -300-, OPEN -300-",
		},
		"found at start, and taken back": {
			steps{0: deferredSince(at(-20)), 10: settledAt(100)}, "deferred:cpu -20-10, REVERTED -20-10",
		},
		"without status, the checkpoints must differ for 30s": {
			steps{0: changed(webAt(0, 200, 100, 0), noStatus), 29: changed(webAt(0, 200, 200, 0), noStatus), 100: changed(webAt(0, 300, 200, 0), noStatus)},
			"in_progress 100-, OPEN 100-",
		},
		"a container that is not running needs no actuation": {
			steps{0: settledAt(100), 10: changed(webAt(200, 200, 100, 200), func(pod *snapshot.Pod) { pod.Containers[0].Running = false })},
			"COMPLETED 10-10",
		},
		"a status that falls silent is no agreement": {
			steps{0: settledAt(100), 100: webAt(200, 100, 100, 100), 110: webAt(200, 0, 0, 0)}, "proposed 100-, OPEN 100-",
		},
	} {
		if got := storyOf(test.steps, 200); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

func TestOnlyASizeThatWasTakenBackIsReverted(t *testing.T) {
	// withVolume has a memory-backed volume. With an actuated size of 0, the checkpoints are not read.
	withVolume := func(desired, actuated snapshot.Amount, reported ...snapshot.ResizeState) *snapshot.Pod {
		pod := webAt(100, 100, 100, 100, reported...)
		pod.Volumes = []snapshot.Volume{{Name: "shm", Sizes: snapshot.Sizes{Desired: snapshot.Size{snapshot.MemoryLimit: desired}}}}
		if sizes := &pod.Volumes[0].Sizes; actuated != 0 {
			sizes.Allocated = sizes.Desired
			sizes.Actuated[snapshot.MemoryLimit] = actuated
		}
		return pod
	}
	applying, failing := condition(snapshot.InProgress, "", second(10)), condition(snapshot.Error, snapshot.CauseOther, second(10))
	neverChanged := func(pod *snapshot.Pod) { pod.Status.Generation = 1 }
	for name, test := range map[string]struct {
		steps steps
		want  string
	}{
		"the exporter starts while the kubelet moves a volume": {
			steps{10: changed(withVolume(900, 500, applying), neverChanged), 12: changed(withVolume(900, 400), neverChanged)}, "",
		},
		"the same, where the spec may have a new sizeLimit": {
			steps{10: withVolume(900, 500, applying), 12: withVolume(900, 900)}, "in_progress 10-12, COMPLETED 10-12",
		},
		"the node's allocatable memory moves a volume": {
			steps{0: withVolume(900, 500), 10: withVolume(900, 500, applying), 12: withVolume(900, 400)}, "",
		},
		"the kubelet fails at that for a while": {
			steps{0: withVolume(900, 500), 10: withVolume(900, 500, failing), 12: withVolume(900, 400)}, "error:other 10-12, COMPLETED 10-12",
		},
		"a new sizeLimit": {
			steps{0: withVolume(200, 200), 10: withVolume(300, 200, applying), 12: withVolume(300, 300)}, "in_progress 10-12, COMPLETED 10-12",
		},
		"a new sizeLimit, without checkpoints": {
			steps{0: withVolume(200, 0), 9: withVolume(300, 0), 10: withVolume(300, 0, applying), 12: withVolume(300, 0)},
			"in_progress 10-12, COMPLETED 9-12",
		},
		"progress with no new size": {
			steps{0: settledAt(100), 10: webAt(100, 100, 100, 100, applying), 12: settledAt(100)}, "in_progress 10-12, COMPLETED 10-12",
		},
	} {
		if got := storyOf(test.steps, 60); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}

	// The checkpoints never have a size that was refused.
	l, pod := newTimeline(epoch()), webAt(0, 100, 100, 0)
	pod.Status = nil
	for i, reported := range [][]snapshot.ResizeState{nil, {{Name: snapshot.Deferred}}, nil, nil} {
		l.observe(second(10*i), pod, reported)
	}
	if got, want := l.story("web"), "deferred 10-20, REVERTED 10-20"; got != want {
		t.Errorf("a refusal without status:\n got %s\nwant %s", got, want)
	}
}

func TestWhatOpensNothing(t *testing.T) {
	limits := func(desired, inForce snapshot.Amount) func(*snapshot.Pod) {
		return func(pod *snapshot.Pod) {
			sizes := &pod.Containers[0].Sizes
			sizes.Desired[snapshot.CPULimit], sizes.Actual[snapshot.CPULimit] = desired, inForce
		}
	}
	inheriting := changed(settledAt(100), limits(snapshot.Unset, 500))
	inheriting.Sizes.Desired[snapshot.CPULimit], inheriting.Containers[0].Sizes.Actuated[snapshot.CPULimit] = 500, 500
	for name, steps := range map[string]steps{
		"creation":                         {0: webAt(100, 0, 0, 0), 1: webAt(100, 100, 0, 0), 2: settledAt(100)},
		"a change before it is admitted":   {0: webAt(100, 0, 0, 0), 1: webAt(200, 0, 0, 0), 2: settledAt(200)},
		"a new generation":                 {0: settledAt(100), 1: changed(settledAt(100), func(pod *snapshot.Pod) { pod.Status.Generation = 2 })},
		"1m that runs as 2m":               {0: webAt(1, 1, 0, 2)},
		"417m that runs as 420m":           {0: changed(settledAt(100), limits(417, 420))},
		"a limit inherited from the pod":   {0: inheriting},
		"a limit that a plugin has raised": {0: changed(changed(settledAt(100), limits(400, 800)), func(pod *snapshot.Pod) { pod.Status.Generation = 1 })},
		"a limit that a claim has raised":  {0: changed(changed(settledAt(100), limits(400, 800)), func(pod *snapshot.Pod) { pod.Status.HasClaims = true })},
	} {
		if got := storyOf(steps, 200); got != "" {
			t.Errorf("%s gave: %s", name, got)
		}
	}
}

func TestOnlyAResizeThatNothingDatesIsUndated(t *testing.T) {
	for name, test := range map[string]struct {
		seen []*snapshot.Pod
		want bool
	}{
		"found with no time": {[]*snapshot.Pod{deferredSince(time.Time{})}, true},
		"found with a time":  {[]*snapshot.Pod{deferredSince(epoch())}, false},
		"seen to begin":      {[]*snapshot.Pod{settledAt(100), deferredSince(time.Time{})}, false},
	} {
		l := newTimeline(epoch())
		for _, pod := range test.seen {
			l.see(pod)
		}
		if got := l.openResize("web-1").Undated; got != test.want {
			t.Errorf("%s: undated is %t", name, got)
		}
	}
}

func TestAnOutageEndsNothing(t *testing.T) {
	l := newTimeline(epoch())
	l.see(deferredSince(epoch()))
	l.loseWatch()
	l.wait(time.Hour)
	if got, want := l.story("web"), "deferred:cpu 0-, OPEN 0-"; got != want {
		t.Errorf("during the outage:\n got %s\nwant %s", got, want)
	}
	l.see(settledAt(900))
	l.regainWatch()
	l.wait(time.Minute)
	if got, want := l.story("web"), "deferred:cpu 0-3600, COMPLETED 0-3600"; got != want {
		t.Errorf("after it:\n got %s\nwant %s", got, want)
	}
}

func TestTheTraceOutlivesTheExporterButNotTheResize(t *testing.T) {
	asked := func(pod *snapshot.Pod) { pod.Status.ResizeAskedAt = epoch() }
	first, restarted := newTimeline(epoch()), newTimeline(epoch().Add(time.Hour))
	restarted.ids = polldata.NewIDs([32]byte{1})
	first.see(settledAt(100))
	first.see(changed(deferredSince(epoch()), asked))
	restarted.see(changed(deferredSince(epoch()), asked))
	trace := first.openResize("web-1").Trace
	if got := restarted.openResize("web-1").Trace; got != trace {
		t.Errorf("the restarted exporter has the trace %v, want %v", got, trace)
	}

	// An API server before 1.33 leaves the time as it was.
	first.see(changed(settledAt(900), asked))
	first.wait(time.Minute)
	first.see(changed(webAt(500, 900, 900, 900), asked))
	if got := first.openResize("web-1").Trace; got == trace {
		t.Errorf("the next resize has the same trace, %v", got)
	}
}
