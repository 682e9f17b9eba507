package advice_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/advice"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

func mebibytes(request, limit int64) *corev1.PodSpec {
	return specOf(list(0, request*mi), list(0, limit*mi))
}

func atRest(name string, spec *corev1.PodSpec) *corev1.Pod { return podOf(name, spec, spec, spec) }

// The node has 1000Mi, of which 800Mi are free.
func TestNoLineTakesTheRoomThatAHurtPodNeeds(t *testing.T) {
	t.Parallel()
	for hadRequest, want := range map[snapshot.Amount]string{
		100 * mi:  "requests memory 900Mi",
		400 * mi:  "requests memory 600Mi",
		5000 * mi: "requests memory 100Mi",
	} {
		state := stateOf(1000, 1000*mi, growing("db", list(0, 100*mi), list(0, 950*mi), 1), atRest("store", mebibytes(100, 0)))
		state.Pods[1].Containers[0].HarmedBelow[snapshot.MemoryRequest] = hadRequest
		given := adviceForFirst(state)
		isNamed := strings.Contains(words.ExplainResize(state.Pods[0].Resize)[0].NextStep, "spoken for: after harm from a resize, shop/store")
		if !strings.Contains(brief(given), want) || given.Headroom[0].Amount != 900*mi || isNamed != (hadRequest > 100*mi) {
			t.Errorf("where the hurt pod had %d: got %q and %+v", hadRequest, brief(given), given)
		}
	}
}

func TestTwoHurtPodsAreNotGivenTheSameRoom(t *testing.T) {
	t.Parallel()
	old := snapshot.Size{snapshot.MemoryRequest: 600 * mi, snapshot.MemoryLimit: 700 * mi}
	state := stateOf(1000, 1000*mi, atRest("a", mebibytes(100, 200)), atRest("b", mebibytes(100, 200)))
	for i := range state.Pods {
		state.Pods[i].Containers[0].HarmedBelow = old
	}
	for i, wantsLimitAlone := range []bool{false, true} {
		if got := advice.NewNode(state).Restore(&state.Pods[i], []snapshot.SizeChange{{Container: "app", Old: old}}); got == nil || got.LimitsAlone != wantsLimitAlone {
			t.Errorf("pod %d gets %q", i, brief(got))
		}
	}
}

// The pod is alone on a node of 500Mi, or beside a pod that takes the rest.
func TestNoLineGoesBackToALimitThatHasJustKilled(t *testing.T) {
	t.Parallel()
	const kept = " It leaves the higher memory limit as asked"
	guaranteed := func(size int64) *corev1.PodSpec { return specOf(list(100, size*mi), list(100, size*mi)) }
	start := time.Unix(100_000, 0)
	for name, test := range map[string]struct {
		from, to *corev1.PodSpec
		others   int64
		killedAt time.Time
		want     string
	}{
		"a full node":             {mebibytes(100, 200), mebibytes(600, 1200), 400, start, "containers app requests memory 100Mi" + kept},
		"some room":               {mebibytes(100, 200), mebibytes(600, 1200), 390, start.Add(-time.Minute), "containers app requests memory 110Mi" + kept},
		"a kill long ago":         {mebibytes(100, 200), mebibytes(600, 1200), 400, start.Add(-2 * time.Hour), "containers app limits memory 200Mi requests memory 100Mi"},
		"Guaranteed, some room":   {guaranteed(100), guaranteed(600), 200, start, "containers app limits memory 300Mi requests memory 300Mi"},
		"Guaranteed, a full node": {guaranteed(100), guaranteed(600), 400, start, ""},
	} {
		state := stateOf(5000, 500*mi, deferred(podOf("web", test.to, test.from, test.from), 1, ""), running("other", list(0, test.others*mi)))
		state.Pods[0].Resize.Start = start
		state.Pods[0].Containers[0].LastOOMKill = test.killedAt
		if got := brief(adviceForFirst(state)); !strings.HasPrefix(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestANudgeKeepsThePodsClass(t *testing.T) {
	t.Parallel()
	for want, spec := range map[string]*corev1.PodSpec{
		"containers app limits memory 257Mi":                       mebibytes(64, 256),
		"containers app limits memory 257Mi requests memory 257Mi": specOf(list(100, 256*mi), list(100, 256*mi)),
		"": mebibytes(64, 0),
	} {
		state := stateOf(5000, 500*mi, atRest("web", spec))
		if got := brief(advice.NewNode(state).Nudge(&state.Pods[0], "app", snapshot.MemoryLimit)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// The node has 10 CPUs. The pod has priority 5, and asks for 5 of them.
func TestNoEvictionIsAdvisedThatTheSchedulerMakesItself(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		release      string
		lower, equal int64
		want, never  string
	}{
		"enough of lower priority": {"v1.38.0", 5000, 3000, "Wait for the scheduler, which preempts", "evict"},
		"too little of it":         {"v1.38.0", 1000, 7000, "evict shop/equal (priority 5). The scheduler then preempts", "shop/lower"},
		"before 1.38":              {"v1.37.2", 5000, 3000, "evict shop/lower", "preempt"},
	} {
		state := stateOf(10000, mi, with(growing("db", cpus(1000), cpus(5000), 1), priority(5)),
			with(running("equal", cpus(test.equal)), priority(5)), running("lower", cpus(test.lower)))
		state.KubeletVersion = test.release
		state.NodeSpec = &snapshot.NodeSpec{}
		if got := nextStep(state); !strings.Contains(got, test.want) || strings.Contains(got, test.never) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestWhereTheVPAAskedItsOwnFieldComesFirst(t *testing.T) {
	t.Parallel()
	for want, pod := range map[string]*corev1.Pod{
		"First lower maxAllowed": growing("web", cpus(1000), cpus(9000), 1),
		"First raise minAllowed": heldBack(podOf("web", mebibytes(1, 48), mebibytes(1, 48), mebibytes(1, 256))),
	} {
		for manager, isVPA := range map[string]bool{"updater": true, "kubectl-patch": false} {
			state := stateOf(5000, 500*mi, pod)
			state.Pods[0].Status.ResizeAskedBy = manager
			if got := nextStep(state); strings.HasPrefix(got, want) != isVPA || strings.Contains(got, "InPlaceOrRecreate") != isVPA {
				t.Errorf("asked by %s: %s", manager, got)
			}
		}
	}
}
