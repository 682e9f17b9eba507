package faults

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"testing"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

// outage is a server of the node failing, and coming back.
type outage struct {
	name         string
	begin, end   func(*simnode.Node) error
	sources      []string
	reason       string
	flags        []string
	viaAPIServer bool
}

func withFault(fault simnode.Fault, methods ...simnode.Method) func(*simnode.Node) error {
	return func(node *simnode.Node) error {
		node.SetFault(fault, methods...)
		return nil
	}
}

func refusingWith(code int) func(*simnode.Node) error {
	return func(node *simnode.Node) error {
		node.RefuseAPIRequests(code)
		return nil
	}
}

func breakingWatchesWith(code int) func(*simnode.Node) error {
	return func(node *simnode.Node) error {
		node.BreakWatches(code)
		return nil
	}
}

func outages() []outage {
	both := []simnode.Method{simnode.List, simnode.GetAllocatableResources}
	socket := []string{"podresources", "allocatable"}
	disabled := func(context.Context) error { return errors.New("Pod Resources API GetAllocatableResources disabled") }
	crash := func(node *simnode.Node) error { node.CrashKubelet(); return nil }
	return []outage{
		{name: "no socket", begin: (*simnode.Node).StopKubelet, end: (*simnode.Node).StartKubelet, sources: socket, reason: "absent"},
		{name: "dead socket", begin: crash, end: (*simnode.Node).StartKubelet, sources: socket, reason: "unavailable"},
		{name: "hung kubelet", begin: withFault(simnode.Hang, both...), end: withFault(nil, both...), sources: socket, reason: "timeout", flags: []string{"--poll.timeout=1s"}},
		{name: "throttling kubelet", begin: withFault(simnode.Throttle, both...), end: withFault(nil, both...), sources: socket, reason: "throttled"},
		{name: "disabled call", begin: withFault(disabled, both[1]), end: withFault(nil, both[1]), sources: socket[1:], reason: "absent"},
		{name: "no API server", begin: (*simnode.Node).StopAPIServer, end: (*simnode.Node).StartAPIServer, sources: []string{"pods"}, reason: "unavailable", viaAPIServer: true},
		{name: "504 in the watch", begin: breakingWatchesWith(http.StatusGatewayTimeout), end: breakingWatchesWith(0), sources: []string{"pods"}, reason: "unavailable", viaAPIServer: true},
		{name: "403", begin: refusingWith(http.StatusForbidden), end: refusingWith(0), sources: []string{"pods"}, reason: "denied", viaAPIServer: true},
	}
}

func (u outage) target(node *simnode.Node) string {
	if u.viaAPIServer {
		return node.APIServerURL()
	}
	return node.Path(simnode.PodResourcesSocket)
}

func (u outage) expectOthersUp(t *testing.T, metrics harness.Metrics) {
	t.Helper()
	for _, source := range []string{"podresources", "allocatable", "checkpoints", "pods", "topology", "cgroups"} {
		if !slices.Contains(u.sources, source) {
			harness.Must(t, metrics.Expect(1, sourceUp, "source="+source))
		}
	}
}

func TestAnOutageIsExplainedOnceAndMendsByItself(t *testing.T) {
	t.Parallel()
	for _, u := range outages() {
		t.Run(u.name, func(t *testing.T) {
			t.Parallel()
			o := observeScene(t, u.flags...)
			harness.Must(t, u.begin(o.node))
			for _, source := range u.sources {
				metrics := o.awaitFailure(t, source, u.reason, 2)
				u.expectOthersUp(t, metrics)
				harness.Must(t, o.expectAsBefore(metrics))
				o.expectExplained(t, source, u.target(o.node))
			}
			o.Get(t, "/healthz")
			harness.Must(t, u.end(o.node))
			o.expectRecovery(t)
		})
	}
}

func TestStartingDuringAnOutage(t *testing.T) {
	t.Parallel()
	for _, u := range outages() {
		t.Run(u.name, func(t *testing.T) {
			t.Parallel()
			node := startScene(t)
			harness.Must(t, u.begin(node))
			o := observe(t, node, u.flags...)
			u.expectOthersUp(t, o.healthy)
			for _, source := range u.sources {
				o.WaitFor(t, 0, sourceUp, "source="+source)
			}
			// Nothing but the exporter's own counters may read 0 for want of data.
			harness.Must(t, o.healthy.ExpectNone("podresources_container_devices", "pod=web"))
			if assigned := o.healthy.Select("podresources_numa_assigned", "resource="+gpu, "numa_node=0"); len(assigned) > 0 && assigned.Sum() != 1 {
				t.Errorf("the held GPU is counted as %s", assigned)
			}

			harness.Must(t, u.end(node))
			for _, source := range u.sources {
				o.healthy = o.WaitFor(t, 1, sourceUp, "source="+source)
			}
			harness.Must(t, o.healthy.Expect(1, "podresources_container_device_info", "pod=trainer", "device_id=GPU-0"))
			harness.Must(t, o.healthy.Expect(1, "podresources_pod_resize_state", "pod=web", "state=deferred"))
			o.expectRecovery(t)
		})
	}
}

func TestAReplacedSocketIsFollowed(t *testing.T) {
	t.Parallel()
	for _, podSource := range []string{"apiserver", "kubelet"} {
		t.Run(podSource, func(t *testing.T) {
			t.Parallel()
			o := observeScene(t, "--pods.source="+podSource)
			for range 2 {
				harness.Must(t, o.node.StartKubelet())
				harness.Must(t, o.expectAsBefore(o.awaitPolls(t, 1)))
			}
			o.expectRecovery(t)
		})
	}
}

func TestAnExpiredWatchIsListedAgain(t *testing.T) {
	t.Parallel()
	o := observeScene(t)
	lists := o.node.Calls().APILists
	o.node.ExpireWatches()
	harness.Eventually(t, func() error {
		if o.node.Calls().APILists == lists {
			return errors.New("no new list")
		}
		return nil
	})
	if errors := o.awaitPolls(t, 1).Select(sourceErrors, "source=pods"); errors.Sum() != 0 {
		t.Errorf("it counts as an outage:\n%s", errors)
	}
	o.expectRecovery(t)
}
