package report_test

import (
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestRequestsAreSetAgainstWhatTheNodeHas(t *testing.T) {
	cpus := func(count int64) snapshot.Quantities {
		return snapshot.Quantities{{Resource: "cpu", Amount: count * 1000}}
	}
	pod := podOf(snapshot.Container{})
	pod.Status.StartedAt = now()
	pod.Status.Reported = []snapshot.ResizeState{{Name: snapshot.Deferred}}
	pod.Requests = &snapshot.Requests{Counted: cpus(1), Desired: cpus(3)}
	snap := nodeWith(pod)
	says(t, nodeText(t, snap), "cpu ? 1 2 ? shop/web 1")
	neverSays(t, nodeText(t, snap), "free for a new pod")

	snap.NodeAllocatable = cpus(7)
	says(t, nodeText(t, snap), "cpu 7 1 2 6 shop/web 1", "sees 4 of CPU free for a new pod")
}
