package replay

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/prometheus"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/internal/admission"
	"github.com/podresources/podresources-exporter/internal/podspec"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func TestFitAgreesWithRealKubelets(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"1.34.3", "1.37.2"} {
		steps, err := recording.Admissions(release)
		harness.Must(t, err)
		for _, step := range steps {
			var asks []string
			for name, amount := range step.Verdict.Asks {
				asks = append(asks, name+"="+amount)
			}
			pods, err := podspec.Read(asks, "", nil)
			harness.Must(t, err)
			snap := startOn(t, step, collector.PodsAPIServer).Snapshot()
			whole, excerpt := admission.Fit(snap, &pods[0]), admission.Fit(throughJSON(t, snap.Excerpt(snapshot.TopicFit, "")), &pods[0])
			if whole.Result == admission.Unknown || (whole.Result == admission.Fits) != step.Verdict.Admitted || !reflect.DeepEqual(whole, excerpt) {
				t.Errorf("%s: the kubelet said %+v, fit %+v, and fit on an excerpt %+v", step, step.Verdict, whole, excerpt)
			}
		}
	}
}

func throughJSON(t *testing.T, snap *snapshot.Snapshot) (decoded *snapshot.Snapshot) {
	t.Helper()
	var text bytes.Buffer
	harness.Must(t, report.Snapshot(&text, snap))
	harness.Must(t, json.Unmarshal(text.Bytes(), &decoded))
	return decoded
}

// On this node NUMA 0 has no CPU free, NUMA 1 has five, and 1479m are not requested.
func TestFitNamesTheObstacle(t *testing.T) {
	t.Parallel()
	snap := startOn(t, recording.MustLoad(t, "1.35.4", "1-steady"), collector.PodsAPIServer).Snapshot()
	for asks, want := range map[string]string{
		"cpu=1 memory=2Gi":                   "0 fits on NUMA 1",
		"cpu=4 memory=2Gi":                   "1 requests on the whole node leave 1479m of CPU, and the pod needs 4. It would have room without",
		"cpu=1 memory=1Gi example.com/gpu=2": "1 NUMA 1: It has 0 of example.com/gpu free, and the pod needs 2. It would have room without ml/straddler.",
		"cpu=1 memory=1Gi example.com/gpu=3": "1 never fits",
		"example.com/absent=1":               "1 never fits",
		"cpu=1 memory=5Gi":                   "1 Its memory needs several NUMA nodes",
	} {
		pods, err := podspec.Read(strings.Fields(asks), "", nil)
		harness.Must(t, err)
		var text strings.Builder
		exitCode, err := report.Fit(&text, snap, pods, report.Options{})
		harness.Must(t, err)
		if said := strings.Join(strings.Fields(text.String()), " "); fmt.Sprint(exitCode) != want[:1] || !strings.Contains(said, want[2:]) {
			t.Errorf("%s: want %s; got %d and:\n%s", asks, want, exitCode, &text)
		}
	}
}

func TestFitFollowsContainersOneByOne(t *testing.T) {
	t.Parallel()
	// Here NUMA 0 has one CPU free, and NUMA 1 six.
	snap := startOn(t, recording.MustLoad(t, "1.33.4", "1-steady"), collector.PodsAPIServer).Snapshot()
	const container = "{name: %s, resources: {limits: {cpu: %d, memory: 64Mi}}}"
	for initCPUs, want := range map[int]admission.Result{1: admission.DoesNotFit, 2: admission.Fits} {
		manifest := fmt.Sprintf("spec: {initContainers: ["+container+"], containers: ["+container+"]}", "prepare", initCPUs, "main", 2)
		pods, err := podspec.Read(nil, "-", strings.NewReader(manifest))
		harness.Must(t, err)
		if got := admission.Fit(snap, &pods[0]); got.Result != want {
			t.Errorf("after an init container with %d CPUs: %+v", initCPUs, got)
		}
	}
}

func TestARejectionThatIsNotAboutRoomSaysNothingOfNUMA(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.33.4", "1-steady")
	status := &podIn(step, "straddler").Status
	for reason, wantsNUMA := range map[string]bool{status.Reason: true, "Evicted": false, "NodeShutdown": false} {
		status.Reason, status.Message = reason, "Pod was rejected: for a reason"
		var text strings.Builder
		harness.Must(t, report.Pod(&text, startOn(t, step, collector.PodsAPIServer).Snapshot(), "ml", "straddler", report.Options{}))
		if strings.Contains(text.String(), "NUMA") != wantsNUMA || strings.Contains(text.String(), "can never fit") != wantsNUMA {
			t.Errorf("%s:\n%s", reason, &text)
		}
	}
}

func adviceFor(t *testing.T, step *recording.Step, name string) *snapshot.ResizeAdvice {
	t.Helper()
	pods := startOn(t, step, collector.PodsAPIServer).Snapshot().Pods
	return pods[slices.IndexFunc(pods, func(pod snapshot.Pod) bool { return pod.Name == name })].Resize.Advice
}

// shop/web wants 5 CPUs and has a sidecar of 50m. The others have 8221m of 10000m, of which hog and trainer have 3 each.
func TestADeferredResizeIsToldWhatWouldFit(t *testing.T) {
	t.Parallel()
	const patch = `kubectl -n shop patch pod web --subresource=resize -p '{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"1729m"}}}]}}'`
	ownedBy := func(kind string) []metav1.OwnerReference {
		return []metav1.OwnerReference{{Kind: kind, Name: "x", Controller: new(true)}}
	}
	askFor := func(step *recording.Step, cpus string) {
		podIn(step, "web").Spec.Containers[0].Resources.Requests[corev1.ResourceCPU] = resource.MustParse(cpus)
	}
	for name, test := range map[string]struct {
		edit      func(*recording.Step)
		mustLeave string
	}{
		"as recorded":                   {func(*recording.Step) {}, "[ml/straddler ml/trainer]"},
		"without the Node":              {func(step *recording.Step) { step.Node = nil }, "[ml/straddler ml/trainer]"},
		"with a pod of higher priority": {func(step *recording.Step) { podIn(step, "trainer").Spec.Priority = new(int32(9)) }, "[ml/straddler shop/hog]"},
		"with a DaemonSet's pod":        {func(step *recording.Step) { podIn(step, "straddler").OwnerReferences = ownedBy("DaemonSet") }, "[ml/trainer shop/hog]"},
		"for a little too much":         {func(step *recording.Step) { askFor(step, "1800m") }, "[ml/notebook]"},
		"for what static pods have":     {func(step *recording.Step) { askFor(step, "9940m") }, "[]"},
	} {
		step := recording.MustLoad(t, "1.35.4", "3-stuck")
		test.edit(step)
		advice := adviceFor(t, step, "web")
		if len(advice.Headroom) != 1 || advice.Headroom[0].Amount != 1779 || advice.Patch != patch || fmt.Sprint(advice.MustLeave) != test.mustLeave {
			t.Errorf("%s: got %+v", name, advice)
		}
	}
}

func TestAMemoryLimitInUseIsToldTheLowestThatWouldBeTaken(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.35.4", "3-stuck")
	setCgroup(t, step, "cache", true, "memory.current", fmt.Sprint(100<<20))
	setCgroup(t, step, "cache", false, "memory.current", fmt.Sprint(102<<20+1))
	if advice := adviceFor(t, step, "cache"); !strings.Contains(advice.Patch, `{"name":"store","resources":{"limits":{"memory":"103Mi"}}}`) {
		t.Errorf("got %+v", advice)
	}
}

func TestInTheResizingModeAPlainPodHasNoSeries(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.35.4", "3-stuck")
	for _, pod := range step.Pods {
		pod.OwnerReferences = []metav1.OwnerReference{{Kind: "Job", Name: pod.Name, Controller: new(true)}}
	}
	setCgroup(t, step, "odd", true, "memory.max", "4096")
	e := startOn(t, step, collector.PodsAPIServer)
	e.pass(t, longestWait)
	e.metrics = prometheus.NewHandler(prometheus.Config{Snapshot: e.Snapshot, OnlyResizing: true, MaxDeviceIDs: 1024, Logger: slog.New(slog.DiscardHandler)})
	metrics := e.scrape(t)
	got := brief(metrics, "pod_workload_info", "pod") + " | " + brief(metrics.Select("podresources_container_allocated_requests", "resource=cpu"), "container_allocated_requests", "pod")
	if want := "cache 1, infer-a 1, infer-b 1, notebook 1, odd 1, straddler 1, trainer 1, web 1 | cache 0.1, notebook 0.1, trainer 1, trainer 2, web 0.05, web 0.4"; got != want || strings.Contains(e.text(), `pod="hog"`) {
		t.Errorf("got %q, want %q and nothing of shop/hog", got, want)
	}
}
