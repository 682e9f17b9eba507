package serve

import (
	"testing"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

func TestThePodsAPIIsFollowedDespiteItsEvents(t *testing.T) {
	t.Parallel()
	node := harness.StartNode(t)
	pod := simnode.Pod{Namespace: "shop", Name: "web", Containers: []simnode.Container{{Name: "app", Size: simnode.Size{CPURequest: 500}}}}
	harness.Must(t, node.PutPod(pod))
	exporter := harness.Start(t, node, "--pods.source=kubelet")

	harness.Must(t, node.AskResize("shop/web", "app", simnode.Size{CPURequest: 9000}))
	harness.Must(t, node.DeferResize("shop/web", simnode.ShortfallMessage("cpu", 9000, 25_000, 30_000)))
	metrics := exporter.WaitFor(t, 1, "podresources_pod_resize_state", "state=deferred")
	harness.Must(t, metrics.Expect(9, "podresources_container_desired_requests"))
	harness.Must(t, metrics.Expect(0.5, "podresources_container_allocated_requests"))

	harness.Must(t, node.RemovePod("shop/web"))
	harness.Must(t, node.RejectPod(pod, "TopologyAffinityError", "Resources cannot be allocated with Topology locality"))
	metrics = exporter.WaitFor(t, 1, "podresources_pods_rejected")
	harness.Must(t, metrics.Expect(1, "podresources_resizes_total", "outcome=abandoned"))
	if calls := node.Calls(); calls.APILists+calls.APIWatches > 0 {
		t.Errorf("the API server was asked: %+v", calls)
	}
}
