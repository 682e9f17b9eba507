package room

import (
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func cpus(millicores int64) snapshot.Quantities {
	return snapshot.Quantities{{Resource: "cpu", Amount: millicores}}
}

func running(counted, desired, overhead int64, reported ...snapshot.ResizeState) snapshot.Pod {
	return snapshot.Pod{
		Status:   &snapshot.PodStatus{Phase: "Running", StartedAt: time.Unix(1, 0), Reported: reported},
		Requests: &snapshot.Requests{Counted: cpus(counted), Desired: cpus(desired), Overhead: cpus(overhead)},
	}
}

func deferredAt(usedByOthers int64) snapshot.ResizeState {
	return snapshot.ResizeState{Name: snapshot.Deferred, Shortfall: snapshot.Quantity{Resource: "cpu", Amount: 1}, UsedByOthers: usedByOthers}
}

// The node has 10 CPUs.
func TestWhatANodeHasLeft(t *testing.T) {
	onlyBound := running(2000, 2000, 0)
	onlyBound.Status = &snapshot.PodStatus{Phase: "Pending"}
	starting := running(1250, 1250, 250)
	starting.Status.Phase = "Pending"
	kata := running(1250, 1250, 250)
	for name, test := range map[string]struct {
		version                     string
		pods                        []snapshot.Pod
		free, pending, forScheduler int64
	}{
		"at rest":                        {"v1.34.3", []snapshot.Pod{running(3000, 3000, 0)}, 7000, 0, 3000},
		"deferred":                       {"v1.34.3", []snapshot.Pod{running(3000, 12000, 0, deferredAt(0))}, 7000, 9000, 12000},
		"infeasible":                     {"v1.34.3", []snapshot.Pod{running(3000, 12000, 0, snapshot.ResizeState{Name: snapshot.Infeasible})}, 7000, 0, 3000},
		"bound, and not yet admitted":    {"v1.34.3", []snapshot.Pod{onlyBound}, 10000, 0, 2000},
		"more is admitted than there is": {"v1.34.3", []snapshot.Pod{running(11000, 11000, 0)}, 0, 0, 11000},
		"overhead on 1.36":               {"v1.36.3", []snapshot.Pod{kata}, 8750, 0, 1250},
		"overhead on 1.37":               {"v1.37.2", []snapshot.Pod{kata}, 8500, 0, 1500},
		"the same, before it runs":       {"v1.37.2", []snapshot.Pod{starting}, 8750, 0, 1250},
		"overhead on 1.38":               {"v1.38.0", []snapshot.Pod{kata}, 8750, 0, 1250},
		"a message shows it twice":       {"", []snapshot.Pod{kata, running(1000, 9000, 0, deferredAt(1500))}, 7500, 8000, 10500},
		"a message shows it once":        {"v1.37.9", []snapshot.Pod{kata, running(1000, 9000, 0, deferredAt(1250))}, 7750, 8000, 10250},
	} {
		node := Of(&snapshot.State{HasPodStatus: true, KubeletVersion: test.version, NodeAllocatable: cpus(10000), Pods: test.pods})
		free, knowsFree := node.Free("cpu")
		pending, _ := node.Pending("cpu")
		var forScheduler int64
		for i := range test.pods {
			forScheduler += node.ForScheduler(&test.pods[i], "cpu")
		}
		if !knowsFree || free != test.free || pending != test.pending || forScheduler != test.forScheduler {
			t.Errorf("%s: %d free (known: %t), %d pending, and %d taken for the scheduler", name, free, knowsFree, pending, forScheduler)
		}
	}
}

func TestRoomIsUnknownWithoutItsSources(t *testing.T) {
	for name, state := range map[string]snapshot.State{
		"no Node":             {HasPodStatus: true},
		"no pod status":       {NodeAllocatable: cpus(10000)},
		"a pod has no status": {HasPodStatus: true, NodeAllocatable: cpus(10000), Pods: []snapshot.Pod{running(1, 1, 0), {}}},
	} {
		if free, isKnown := Of(&state).Free("cpu"); isKnown {
			t.Errorf("%s: %d are said to be free", name, free)
		}
	}
}
