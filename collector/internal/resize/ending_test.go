package resize

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// poll gives the Tracker one update of the watch, a second after the last, on a node that then has these pods.
func (l *timeline) poll(node snapshot.State, kind polldata.UpdateKind, pods ...*snapshot.Pod) {
	l.now = l.now.Add(time.Second)
	joined := &polldata.Joined{State: &node, PodUpdates: []polldata.Update[snapshot.Pod]{{Kind: kind, Items: pods, Arrival: l.now}}}
	for i := 0; kind != polldata.Deleted && i < len(pods); i++ {
		joined.FreshPods = append(joined.FreshPods, *pods[i])
	}
	in := &polldata.Inputs{Now: l.now}
	in.Pods = polldata.Reading[polldata.Pods]{Fresh: true, Value: &polldata.Pods{HasStatus: true}}
	l.Update(in, joined)
}

func TestWhatEndedAndBlockedAResize(t *testing.T) {
	deferred := snapshot.Blockage{State: snapshot.Deferred, Cause: snapshot.CauseCPU}
	ending := func(phase string, isDeleting bool, disruption snapshot.EndedBy) *snapshot.Pod {
		pod := webAt(900, 100, 100, 100) // its conditions have gone
		pod.Status.Phase, pod.Status.Deleting = phase, isDeleting
		if disruption != "" {
			pod.Status.Disruption = &snapshot.Disruption{Kind: disruption}
		}
		return pod
	}
	for name, test := range map[string]struct {
		kind polldata.UpdateKind
		pods []*snapshot.Pod
		want snapshot.Ending
	}{
		"evicted through the API": {polldata.Changed, []*snapshot.Pod{ending("Running", true, snapshot.PodEvicted)}, snapshot.Ending{EndedBy: snapshot.PodEvicted}},
		"evicted by the kubelet":  {polldata.Changed, []*snapshot.Pod{ending("Failed", false, snapshot.PodEvicted)}, snapshot.Ending{EndedBy: snapshot.PodEvicted}},
		"evicted with no grace":   {polldata.Deleted, []*snapshot.Pod{ending("Running", false, snapshot.PodEvicted)}, snapshot.Ending{EndedBy: snapshot.PodEvicted}},
		"preempted":               {polldata.Changed, []*snapshot.Pod{ending("Running", true, snapshot.PodPreempted)}, snapshot.Ending{EndedBy: snapshot.PodPreempted}},
		"deleted":                 {polldata.Changed, []*snapshot.Pod{ending("Running", true, "")}, snapshot.Ending{EndedBy: snapshot.PodDeleted}},
		"deleted by force":        {polldata.Deleted, []*snapshot.Pod{ending("Running", false, "")}, snapshot.Ending{EndedBy: snapshot.PodDeleted}},
		"finished":                {polldata.Changed, []*snapshot.Pod{ending("Succeeded", false, "")}, snapshot.Ending{EndedBy: snapshot.PodFinished}},
		"gone from a new list":    {polldata.Synced, nil, snapshot.Ending{}},
	} {
		l := newTimeline(epoch())
		l.poll(snapshot.State{}, polldata.Synced, deferredSince(epoch()))
		l.poll(snapshot.State{}, test.kind, test.pods...)
		test.want.BlockedBy = deferred
		if closed := l.closed(); len(closed) != 1 || closed[0].Outcome != snapshot.Abandoned || !cmp.Equal(closed[0].Ending, test.want) {
			t.Errorf("%s: got %+v, want one that was abandoned with %+v", name, closed, test.want)
		}
	}

	l := newTimeline(epoch())
	l.see(webAt(900, 100, 100, 100, condition(snapshot.Infeasible, snapshot.CauseNodeCapacity, epoch())))
	l.see(deferredSince(epoch()))
	l.see(settledAt(900))
	l.poll(snapshot.State{}, polldata.Deleted, changed(settledAt(900), func(pod *snapshot.Pod) { pod.Status.Disruption = &snapshot.Disruption{Kind: snapshot.PodEvicted} }))
	if got := l.closed()[0]; got.Outcome != snapshot.Completed || !cmp.Equal(got.Ending, snapshot.Ending{BlockedBy: deferred}) {
		t.Errorf("one that reached its size just before an eviction is %s, with %+v", got.Outcome, got.Ending)
	}
}

func TestWhoWasPreemptedWhileAResizeWaited(t *testing.T) {
	type scene struct {
		node            snapshot.State
		resizing, other *snapshot.Pod
		// isListed means that the other pod is first seen when it is ending, in a new list.
		isListed bool
	}
	for name, test := range map[string]struct {
		change func(*scene)
		want   int
	}{
		"a pod of lower priority":            {func(*scene) {}, 1},
		"by a scheduler whose clock is slow": {func(s *scene) { s.other.Status.Disruption.At = second(-5) }, 1},
		"found in a list":                    {func(s *scene) { s.isListed = true }, 1},
		"found in a list, and from before":   {func(s *scene) { s.isListed, s.other.Status.Disruption.At = true, second(-5) }, 0},
		"a pod of the same priority":         {func(s *scene) { s.other.Status.Priority = 100 }, 0},
		"by the kubelet":                     {func(s *scene) { s.other.Status.Disruption.ByScheduler = false }, 0},
		"a pod that was only deleted":        {func(s *scene) { s.other.Status.Disruption = nil }, 0},
		"a pod that was marked, and stays":   {func(s *scene) { s.other.Status.Deleting = false }, 0},
		"a resize that is infeasible":        {func(s *scene) { s.resizing.Status.Reported[0].Name = snapshot.Infeasible }, 0},
		"a pod that may not preempt":         {func(s *scene) { s.resizing.Status.MayNotPreempt = true }, 0},
		"a node that forbids it":             {func(s *scene) { s.node.NodeSpec.ForbidsResizePreemption = true }, 0},
		"before 1.38":                        {func(s *scene) { s.node.KubeletVersion = "v1.36.1" }, 0},
	} {
		running := settledAt(500)
		running.PodRef, running.NodeUID = snapshot.PodRef{Namespace: "batch", Name: "job", UID: "job-1"}, "job-1"
		s := scene{node: snapshot.State{KubeletVersion: "v1.38.0", NodeSpec: &snapshot.NodeSpec{}}, resizing: deferredSince(epoch()), other: new(*running)}
		s.resizing.Status.Priority = 100
		s.other.Status = &snapshot.PodStatus{Phase: "Running", Deleting: true}
		s.other.Status.Disruption = &snapshot.Disruption{Kind: snapshot.PodPreempted, ByScheduler: true, At: second(2)}
		test.change(&s)

		l := newTimeline(epoch())
		l.poll(s.node, polldata.Synced, running, s.resizing)
		if s.isListed {
			l.restart()
			l.poll(s.node, polldata.Synced, s.other, s.resizing)
		} else {
			l.poll(s.node, polldata.Changed, s.other)
		}
		l.poll(s.node, polldata.Changed, s.other)
		l.restart()
		l.poll(s.node, polldata.Synced, settledAt(900))
		l.poll(s.node, polldata.Deleted, settledAt(900))
		if got := l.closed()[0].Preempted; len(got) != test.want || (test.want > 0 && got[0] != running.PodRef) {
			t.Errorf("%s: got %v, want %d", name, got, test.want)
		}
	}
}

func TestAResizeThatIsAboutToCloseIsNotStuck(t *testing.T) {
	l := newTimeline(epoch())
	var got []string
	step := func(pod *snapshot.Pod, wait time.Duration) {
		l.see(pod)
		l.wait(wait)
		got = append(got, fmt.Sprint(l.openResize("web-1").Stuck))
	}
	step(deferredSince(epoch()), time.Hour)
	step(webAt(900, 900, 100, 100), applyTime-time.Second)
	step(webAt(900, 900, 100, 100), time.Second)
	step(settledAt(900), settleTime-time.Second)
	if diff := cmp.Diff([]string{"true", "false", "true", "false"}, got); diff != "" {
		t.Errorf("stuck when deferred, just admitted, long in progress and settling (-want +got):\n%s", diff)
	}
	l.wait(time.Second)
	if !l.closed()[0].WasStuck {
		t.Error("the closed resize does not say that it was ever stuck")
	}
}
