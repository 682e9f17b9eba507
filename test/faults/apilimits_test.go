package faults

import (
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

// chartMemoryEnv is what the exporter sets under the chart's limit.
const chartMemoryEnv = "GOMEMLIMIT=179MiB"

// endless is the start of a reply, and then one numbered part after another.
func endless(start string, part func(number string) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for number, more := 0, yield(start); more; number++ {
			more = yield(part(strconv.Itoa(number)))
		}
	}
}

func repeating(text string) func(string) string { return func(string) string { return text } }

func numbered(text string) func(string) string {
	return func(number string) string { return strings.ReplaceAll(text, "#", number) }
}

func TestAnEndlessReplyIsRefusedByNameWithinTheMemoryLimit(t *testing.T) {
	t.Parallel()
	const (
		list, added = `{"items":[`, `{"type":"ADDED","object":`
		longNote    = `{"metadata":{"annotations":{"note":"`
		kept, size  = "what the exporter keeps of them is over the limit of 48 MiB", "an object is over the limit of 12 MiB"
		entries     = "over the limit of 100000 containers"
	)
	longNamed := `{"apiVersion":"v1","kind":"Pod","metadata":{"namespace":"` + strings.Repeat("x", 1<<18) + `","name":"job-#","uid":"#"},"status":{"phase":"Failed"}}`
	filler := repeating(strings.Repeat("x", 1<<16))
	for name, test := range map[string]struct {
		source, path        string
		isWatch, isProtobuf bool
		code                int
		reply               iter.Seq[string]
		want                string
	}{
		"list of one pod":         {source: "pods", path: "/pods", reply: endless(list, repeating(longNamed+",")), want: kept},
		"list of large pods":      {source: "pods", path: "/pods", reply: endless(list, numbered(`{"metadata":{"name":"job-#"},"spec":{"containers":[`+namedObjects(5000)+"]}},")), want: kept},
		"pod in a list":           {source: "pods", path: "/pods", reply: endless(list+longNote, filler), want: size},
		"containers in a list":    {source: "pods", path: "/pods", reply: endless(list+`{"spec":{"containers":[`, repeating("{},")), want: entries},
		"error":                   {source: "pods", path: "/pods", code: http.StatusInternalServerError, reply: endless(`{"message":"`, filler), want: size},
		"watch of new pods":       {source: "pods", path: "/pods", isWatch: true, reply: endless("", numbered(added+longNamed+"}")), want: kept},
		"pod in a watch":          {source: "pods", path: "/pods", isWatch: true, reply: endless(added+longNote, filler), want: size},
		"containers in a watch":   {source: "pods", path: "/pods", isWatch: true, reply: endless(added+`{"spec":{"containers":[`, repeating("{},")), want: entries},
		"protobuf pod in a watch": {source: "pods", path: "/pods", isWatch: true, isProtobuf: true, reply: endless(string(binary.BigEndian.AppendUint32(nil, 100<<20)), filler), want: "limit of 4 MiB"},
		"list of slices":          {source: "slices", path: "/resourceslices", reply: endless(list, numbered(`{"metadata":{"name":"s#"},"spec":{"devices":[`+namedObjects(5000)+"]}},")), want: kept},
		"slice in a list":         {source: "slices", path: "/resourceslices", reply: endless(list+longNote, filler), want: size},
		"slice in a watch":        {source: "slices", path: "/resourceslices", isWatch: true, reply: endless(added+longNote, filler), want: size},
		"the Node":                {source: "node", path: "/nodes/", reply: endless(longNote, filler), want: size},
		"the Node, as protobuf":   {source: "node", path: "/nodes/", isProtobuf: true, reply: endless("k8s\x00", filler), want: "limit of 4 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node := startScene(t)
			node.SetSlices("v1")
			node.InterceptAPIRequests(func(w http.ResponseWriter, r *http.Request) bool {
				if !strings.Contains(r.URL.Path, test.path) || r.URL.Query().Has("watch") != test.isWatch {
					return false
				}
				if w.Header().Set("Content-Type", runtime.ContentTypeJSON); test.isProtobuf {
					w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
				}
				w.WriteHeader(max(test.code, http.StatusOK))
				send(w, test.reply)
				return true
			})
			o := observed{Exporter: harness.StartWithEnv(t, node, []string{chartMemoryEnv}, "--poll.timeout="+harness.Patience.String())}
			metrics := o.awaitFailure(t, test.source, "too_large", 1)
			harness.Must(t, metrics.Expect(1, "podresources_container_device_info", "pod=trainer"))
			if len(o.logLinesWith("name="+test.source, test.want)) == 0 {
				t.Errorf("the log does not say %q", test.want)
			}
			expectWithinChartLimit(t, o.Exporter)
		})
	}
}

func send(w io.Writer, reply iter.Seq[string]) {
	for part := range reply {
		if _, err := io.WriteString(w, part); err != nil {
			return
		}
	}
}

func namedObjects(count int) string {
	objects := make([]string, count)
	for i := range objects {
		objects[i] = fmt.Sprintf(`{"name":"c%d"}`, i)
	}
	return strings.Join(objects, ",")
}

func TestAnEndlessClaimLosesNothingElse(t *testing.T) {
	t.Parallel()
	node, asked := startScene(t), make(chan struct{}, 1)
	node.SetSlices("v1")
	harness.Must(t, node.PutPod(simnode.Pod{Namespace: "ml", Name: "claimer", Containers: []simnode.Container{{
		Name: "main", Claims: []simnode.Claim{{Name: "accel", Driver: "accel.example.com", Pool: "p", Device: "d"}},
	}}}))
	node.InterceptAPIRequests(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.Path, "/resourceclaims/") {
			return false
		}
		send(w, endless(`{"metadata":{"name":"`, repeating(strings.Repeat("x", 1<<16))))
		select {
		case asked <- struct{}{}:
		default:
		}
		return true
	})
	exporter := harness.Start(t, node, "--poll.timeout="+harness.Patience.String())
	<-asked
	exporter.WaitFor(t, 1, "podresources_pod_resize_state", "pod=web", "state=deferred")
	expectWithinChartLimit(t, exporter)
}

func TestALongWatchOfLargePodsIsWithinTheLimits(t *testing.T) {
	t.Parallel()
	node := startScene(t)
	o := observe(t, node)
	// Each pod is changed and then replaced. Either half is more than one object may have, and than may be kept.
	for round := range 120 {
		pod := podWithContainers(node, 1)
		pod.Generation, pod.UID, pod.Status.Phase = int64(round), types.UID(strconv.Itoa(round/2)), corev1.PodFailed
		pod.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: strings.Repeat("x", 1<<20)} // which is kept
		node.SendPod(pod)
	}
	harness.Must(t, node.Resize("shop/cart", "api", cartSize(500)))
	metrics := o.WaitFor(t, 0.5, "podresources_container_desired_requests", "pod=cart", "resource=cpu")
	if refused := metrics.Select(sourceErrors, "reason=too_large"); refused.Sum() != 0 {
		t.Errorf("got:\n%s", refused)
	}
}

// mostContainers is what fits in the 1.5 MiB that etcd takes.
const mostContainers = 46_000

func podWithContainers(node *simnode.Node, count int) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "batch", Name: "wide", UID: "wide"},
		Spec:       corev1.PodSpec{NodeName: node.Name()}, Status: corev1.PodStatus{Phase: corev1.PodPending},
	}
	for i := range count {
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: fmt.Sprint("c", i), Image: "x"})
	}
	return pod
}

func TestAPodWithTheMostContainersLetsTheExporterGetReady(t *testing.T) {
	t.Parallel()
	node := startScene(t)
	node.SendPod(podWithContainers(node, mostContainers))
	exporter := harness.StartWithEnv(t, node, []string{chartMemoryEnv}, "--poll.timeout="+harness.Patience.String())
	harness.Must(t, exporter.Scrape(t).Expect(1, sourceUp, "source=pods"))

	// Now it comes through the watch, while the one from the list is still in memory.
	changed := podWithContainers(node, mostContainers)
	changed.Generation++
	node.SendPod(changed)
	harness.Must(t, node.Resize("shop/cart", "api", cartSize(500)))
	metrics := exporter.WaitFor(t, 0.5, "podresources_container_desired_requests", "pod=cart", "resource=cpu")
	harness.Must(t, metrics.Expect(0, sourceErrors, "source=pods", "reason=too_large"))
	expectWithinChartLimit(t, exporter)
}

// BenchmarkAPodWithManyContainers takes the CPU time from the start to a first scrape. Less what the first size takes,
// it should be linear in the containers.
func BenchmarkAPodWithManyContainers(b *testing.B) {
	for _, count := range []int{1, mostContainers / 4, mostContainers / 2, mostContainers} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			node := harness.StartNode(b)
			node.SendPod(podWithContainers(node, count))
			var milliseconds int64
			for b.Loop() {
				command := harness.Command(b, node, "--poll.timeout="+harness.Patience.String())
				exporter := harness.Launch(b, command)
				exporter.WaitFor(b, 1, sourceUp, "source=pods")
				harness.Must(b, exporter.Stop())
				milliseconds += (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Milliseconds()
			}
			b.ReportMetric(float64(milliseconds)/float64(b.N), "cpu-ms/op")
		})
	}
}
