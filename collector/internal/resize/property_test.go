package resize

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness/seeded"
)

func TestMain(m *testing.M) { os.Exit(seeded.Main(m)) }

func anyWait(t *rapid.T) time.Duration {
	return rapid.SampledFrom([]time.Duration{0, 300 * time.Millisecond, 4 * time.Second, settleTime, 31 * time.Second, polldata.RestartGrace, 3 * time.Minute}).Draw(t, "wait")
}

// anyPod need not be one that a kubelet would report.
func anyPod(t *rapid.T, uid string, now time.Time) *snapshot.Pod {
	amount := func(stage string) snapshot.Amount {
		return rapid.SampledFrom([]snapshot.Amount{100, 200, snapshot.Unknown, snapshot.Unset}).Draw(t, stage)
	}
	when := func(what string) time.Time {
		return rapid.SampledFrom([]time.Time{{}, now, now.Add(-time.Hour), now.Add(time.Hour)}).Draw(t, what)
	}
	pod := settledAt(amount("size"))
	if rapid.Bool().Draw(t, "unsettled") {
		pod = webAt(amount("desired"), amount("allocated"), amount("actuated"), amount("actual"))
		for _, names := range [][]snapshot.StateName{{"", snapshot.Proposed, snapshot.Deferred, snapshot.Infeasible}, {"", snapshot.InProgress, snapshot.Error}} {
			if name := rapid.SampledFrom(names).Draw(t, "state"); name != "" {
				pod.Status.Reported = append(pod.Status.Reported, condition(name, "", when("since")))
			}
		}
	}
	pod.UID, pod.NodeUID = uid, uid
	pod.Status.ResizeAskedAt = when("asked")
	pod.Status.Phase = rapid.SampledFrom([]string{"Running", "Running", "Running", "Running", "Pending", "Failed"}).Draw(t, "phase")
	pod.Containers[0].Running = rapid.Bool().Draw(t, "running")
	return pod
}

// anyHistory plays pods, deletions, waits, outages and restarts in any order, and ends with every pod gone.
func anyHistory(t *rapid.T) (l *timeline, opened map[snapshot.SpanRef]bool) {
	l, opened = newTimeline(epoch()), map[snapshot.SpanRef]bool{}
	// As in a cluster, a UID is never used again once its pod has ended.
	lives := [2]int{}
	uidOf := func(slot int) string { return fmt.Sprint(slot, "-", lives[slot]) }
	t.Repeat(map[string]func(*rapid.T){
		"change": func(t *rapid.T) {
			slot := rapid.IntRange(0, 1).Draw(t, "pod")
			pod := anyPod(t, uidOf(slot), l.now)
			if l.see(pod); pod.Status.Finished() {
				lives[slot]++
			}
		},
		"delete": func(t *rapid.T) {
			slot := rapid.IntRange(0, 1).Draw(t, "pod")
			l.remove(uidOf(slot))
			lives[slot]++
		},
		"wait":    func(t *rapid.T) { l.wait(anyWait(t)) },
		"outage":  func(*rapid.T) { l.loseWatch() },
		"restart": func(*rapid.T) { l.restart() },
		"relist":  func(*rapid.T) { l.regainWatch() },
		"": func(*rapid.T) {
			for uid := range l.pods {
				if open := l.openResize(uid); open != nil {
					opened[open.Trace] = true
				}
			}
		},
	})
	l.regainWatch()
	for _, uid := range slices.Sorted(maps.Keys(l.live)) {
		l.remove(uid)
	}
	return l, opened
}

func rootsOf(t *rapid.T, l *timeline) map[snapshot.SpanRef]snapshot.ResizeClosed {
	roots := map[snapshot.SpanRef]snapshot.ResizeClosed{}
	for _, event := range l.events {
		if closed, isRoot := event.(snapshot.ResizeClosed); isRoot {
			if _, again := roots[closed.Trace]; again {
				t.Fatalf("the trace %v closed twice: %s", closed.Trace, l.story("web"))
			}
			roots[closed.Trace] = closed
		}
	}
	return roots
}

func TestEachOpenedResizeClosesOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, opened := anyHistory(t)
		roots := rootsOf(t, l)
		for trace := range opened {
			if _, closed := roots[trace]; !closed {
				t.Fatalf("the trace %v never closed: %s", trace, l.story("web"))
			}
		}
	})
}

func TestCountersEqualRootSpans(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, _ := anyHistory(t)
		roots := map[snapshot.Outcome]uint64{}
		for _, root := range rootsOf(t, l) {
			roots[root.Outcome]++
		}
		for _, total := range l.Outcomes() {
			var inBuckets uint64
			for _, bucket := range total.Buckets {
				inBuckets += bucket.Count
			}
			if total.Count != roots[total.Outcome] || inBuckets != total.Count {
				t.Fatalf("%s: %d counted, %d in buckets and %d root spans", total.Outcome, total.Count, inBuckets, roots[total.Outcome])
			}
		}
	})
}

func TestChildrenLieWithinTheirRoot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, _ := anyHistory(t)
		roots := rootsOf(t, l)
		expectWithin := func(trace snapshot.SpanRef, start, end time.Time) {
			if root := roots[trace]; start.Before(root.Start) || end.Before(start) || root.End.Before(end) {
				t.Fatalf("%d-%d is outside its root: %s", l.second(start), l.second(end), l.story("web"))
			}
		}
		for _, event := range l.events {
			switch event := event.(type) {
			case snapshot.ResizeStateEnded:
				expectWithin(event.Trace, event.State.Since, event.End)
			case snapshot.ResizeStuck:
				expectWithin(event.Resize.Trace, event.At, event.At)
			case snapshot.ResizeClosed:
				for _, at := range append(event.SpecChanges, event.End) {
					expectWithin(event.Trace, at, at)
				}
			}
		}
	})
}

func TestNothingIsKeptForAPodThatHasGone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if l, _ := anyHistory(t); len(l.pods) > 0 || !l.Deadline().IsZero() {
			t.Fatalf("%d pods are kept, with the deadline %s", len(l.pods), l.Deadline())
		}
	})
}
