package controller

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

// deployment is a Reader of a stand-in node with two pods of one ReplicaSet.
type deployment struct {
	node     *simnode.Node
	reader   *Reader
	clock    *clocktesting.FakeClock
	pods     *polldata.Pods
	requests atomic.Int64
}

func startDeployment(t *testing.T) *deployment {
	t.Helper()
	d := &deployment{node: harness.StartNode(t), clock: clocktesting.NewFakeClock(time.Unix(1000, 0)), pods: &polldata.Pods{ByNodeUID: map[string]*polldata.Pod{}}}
	d.node.InterceptAPIRequests(func(http.ResponseWriter, *http.Request) bool {
		d.requests.Add(1)
		return false
	})
	d.setLimit(256)
	for _, uid := range []string{"a", "b"} {
		d.pods.ByNodeUID[uid] = &polldata.Pod{
			PodRef: snapshot.PodRef{Namespace: "shop"}, Status: &snapshot.PodStatus{}, Controller: polldata.Controller{Kind: "ReplicaSet", Name: "web-6d8f7c9b54"},
		}
	}
	server, err := apiserver.New(d.node.Kubeconfig())
	harness.Must(t, err)
	d.reader = NewReader(server, d.clock)
	return d
}

func (d *deployment) setLimit(bytes int64) {
	d.node.SetTemplate(simnode.Pod{Namespace: "shop", OwnerKind: "Deployment", OwnerName: "web", Containers: []simnode.Container{
		{Name: "app", Size: simnode.Size{CPULimit: 500, MemoryLimit: bytes}}, {Name: "proxy", Sidecar: true, Size: simnode.Size{MemoryRequest: 64}},
	}})
}

func (d *deployment) readAfter(t *testing.T, wait time.Duration, isOutgrown bool) *polldata.Templates {
	d.clock.Step(wait)
	return d.reader.Read(t.Context(), d.pods, map[string]polldata.RaisedPod{"a": {HasOutgrownTemplate: isOutgrown}, "b": {}, "gone": {}})
}

func TestOnlyMemorySizesAndTheOwnerAreKept(t *testing.T) {
	t.Parallel()
	template := &polldata.Template{Owner: snapshot.Workload{Type: "deployment", Name: "web"}, Sizes: map[string]snapshot.Size{
		"":      {snapshot.MemoryRequest: snapshot.Unset, snapshot.MemoryLimit: snapshot.Unset},
		"app":   {snapshot.MemoryRequest: snapshot.Unset, snapshot.MemoryLimit: 256},
		"proxy": {snapshot.MemoryRequest: 64, snapshot.MemoryLimit: snapshot.Unset},
	}}
	if diff := cmp.Diff(map[string]*polldata.Template{"a": template, "b": template}, startDeployment(t).readAfter(t, 0, false).ByNodeUID); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAControllerIsReadAgainOnlyWhereThatMatters(t *testing.T) {
	t.Parallel()
	d := startDeployment(t)
	var last *polldata.Templates
	for _, step := range []struct {
		name       string
		change     func()
		wait       time.Duration
		isOutgrown bool
		requests   int64
		isNew      bool
	}{
		{"at first", func() {}, 0, false, 1, true},
		{"while all is well", func() {}, time.Hour, false, 0, false},
		{"once a pod has outgrown it", func() {}, time.Second, true, 1, false},
		{"soon after", func() { d.setLimit(512) }, 29 * time.Second, true, 0, false},
		{"after half a minute", func() {}, time.Second, true, 1, true},
		{"after another resize", func() { d.pods.ByNodeUID["b"].Status.ResizeAskedAt = d.clock.Now() }, time.Second, false, 1, false},
		{"when the server fails", func() { d.node.RefuseAPIRequests(http.StatusInternalServerError) }, time.Minute, true, 1, true},
		{"when it refuses", func() { d.node.RefuseAPIRequests(http.StatusForbidden) }, 30 * time.Second, false, 1, true},
		{"soon after a refusal", func() { d.node.RefuseAPIRequests(0) }, 299 * time.Second, false, 0, false},
		{"five minutes after it", func() {}, time.Second, false, 1, true},
	} {
		step.change()
		read := d.readAfter(t, step.wait, step.isOutgrown)
		if requests := d.requests.Swap(0); requests != step.requests || (read != last) != step.isNew {
			t.Errorf("%s: %d requests gave %+v", step.name, requests, read.ByNodeUID["a"])
		}
		last = read
	}
}

func TestAFailureNamesItsRemedyAndQuotesNoReply(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		code       int
		body, want string
	}{
		"forbidden":      {http.StatusForbidden, "secret", "asking for replicasets gave 403 Forbidden; let the exporter get replicasets"},
		"not JSON":       {http.StatusOK, "secret", "the reply is not a ReplicaSet with a pod template"},
		"another object": {http.StatusOK, `{"kind":"secret"}`, "the reply is not a ReplicaSet with a pod template"},
		"it has gone":    {http.StatusNotFound, "secret", "no failure"},
	} {
		d := startDeployment(t)
		d.node.InterceptAPIRequests(func(w http.ResponseWriter, _ *http.Request) bool {
			http.Error(w, test.body, test.code)
			return true
		})
		template := d.readAfter(t, 0, false).ByNodeUID["a"]
		got := "no failure"
		if template.Failure != nil {
			got = template.Failure.Error()
		}
		if !strings.Contains(got, test.want) || strings.Contains(got, "secret") || template.Sizes != nil {
			t.Errorf("%s: got %q and the sizes %v", name, got, template.Sizes)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"metadata":{"ownerReferences":[{"controller":true,"kind":"A"}]},"spec":{"template":{"spec":{"containers":[{"name":"a","resources":{"limits":{"memory":"1Gi"}}}]}}}}`))
	f.Add([]byte(`{"spec":{"template":{"spec":{"containers":[{"resources":{"limits":{"memory":"1e999999999"},"requests":{"memory":"-5"}}}]}}}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		template, isValid := decode(body)
		if !isValid {
			return
		}
		for name, size := range template.Sizes {
			if min(size[snapshot.MemoryRequest], size[snapshot.MemoryLimit]) < snapshot.Unset {
				t.Errorf("%q has the size %v", name, size)
			}
		}
	})
}
