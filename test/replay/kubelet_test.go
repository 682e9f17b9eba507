package replay

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

func (e *exporter) answerEmpty() {
	e.node.SetListReply(&podresourcesv1.ListPodResourcesResponse{})
	e.node.SetAllocatableReply(&podresourcesv1.AllocatableResourcesResponse{})
}

func TestAKubeletThatListsNoPodLosesNoDeviceAndClearsNothing(t *testing.T) {
	t.Parallel()
	const before = "device_unavailable idle GPU-dead"
	n := steadyNode(t)
	n.hold("idle", devicesOn(0, "GPU-dead"))
	e := startOn(t, n.Step, collector.PodsAPIServer)
	e.pass(t, longestWait)

	e.answerEmpty()
	for _, wait := range []time.Duration{time.Second, 59 * time.Second} {
		if e.pass(t, wait); e.findings(t) != before {
			t.Errorf("within a minute, got %q", e.findings(t))
		}
		harness.Must(t, e.scrape(t).Expect(0, "podresources_source_up", "source=podresources"))
	}
	for _, wait := range []time.Duration{time.Second, time.Hour} {
		if e.pass(t, wait); e.findings(t) != before+", kubelet_not_starting kubelet, source_down allocatable, source_down podresources" {
			t.Errorf("after a minute, got %q", e.findings(t))
		}
	}
	harness.Must(t, e.scrape(t).ExpectNone("podresources_numa_free", "resource=example.com/gpu"))

	e.node.CrashKubelet()
	if e.pass(t, 2*time.Second); e.findings(t, snapshot.KindKubeletNotStarting) == "" {
		t.Error("it cleared between two starts")
	}
	harness.Must(t, e.node.StartKubelet())
	e.play(t, n.Step)
	harness.Eventually(t, func() error {
		if e.pass(t, time.Second); e.findings(t) != before {
			return fmt.Errorf("once it runs, got %q", e.findings(t))
		}
		return nil
	})
}

func TestAKubeletThatKeepsReplacingItsSocket(t *testing.T) {
	t.Parallel()
	for restarts, want := range map[int]string{3: "", 4: "kubelet_not_starting kubelet"} {
		e := startOn(t, steadyNode(t).Step, collector.PodsNone)
		for range restarts {
			harness.Must(t, e.node.StartKubelet())
			harness.Must(t, os.Chtimes(e.node.Path(simnode.PodResourcesSocket), time.Time{}, e.clock.Now()))
			e.pass(t, 10*time.Second)
		}
		if e.pass(t, longestWait); e.findings(t, snapshot.KindKubeletNotStarting) != want {
			t.Errorf("after %d restarts, got %q", restarts, e.findings(t))
		}
		if e.pass(t, longestWait); e.findings(t) != "" {
			t.Errorf("two minutes after %d restarts, got %q", restarts, e.findings(t))
		}
	}
}

func TestAClaimIsOrdinaryOnlyOnceTheServerHasAnswered(t *testing.T) {
	t.Parallel()
	for code, want := range map[int]string{http.StatusServiceUnavailable: "", http.StatusForbidden: "conflict accel.example.com", http.StatusNotFound: "conflict accel.example.com"} {
		n := steadyNode(t)
		n.claim().ClaimName = "second"
		node := n.StartNode(t)
		node.InterceptAPIRequests(func(w http.ResponseWriter, r *http.Request) bool {
			isClaim := strings.Contains(r.URL.Path, "/resourceclaims/")
			if isClaim {
				w.WriteHeader(code)
			}
			return isClaim
		})
		e := startWith(t, node, n.Step, collector.Config{})
		if e.pass(t, longestWait); e.findings(t) != want {
			t.Errorf("with %d, got %q, want %q", code, e.findings(t), want)
		}
	}
}

func TestAFailureOfTheNodeCountsOnceForEachTry(t *testing.T) {
	t.Parallel()
	n := steadyNode(t)
	node := n.StartNode(t)
	node.InterceptAPIRequests(func(w http.ResponseWriter, r *http.Request) bool {
		isNode := strings.Contains(r.URL.Path, "/nodes/")
		if isNode {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return isNode
	})
	e := startWith(t, node, n.Step, collector.Config{})
	for range 4 {
		e.pass(t, 10*time.Second)
	}
	harness.Must(t, e.scrape(t).Expect(2, "podresources_source_errors_total", "source=node", "reason=unavailable"))
}
