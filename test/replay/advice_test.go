package replay

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/prometheus"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func adviceFor(t *testing.T, step *recording.Step, name string) *snapshot.ResizeAdvice {
	t.Helper()
	pods := startOn(t, step, collector.PodsAPIServer).Snapshot().Pods
	return pods[slices.IndexFunc(pods, func(pod snapshot.Pod) bool { return pod.Name == name })].Resize.Advice
}

// shop/web wants 5 CPUs and has a sidecar of 50m. The others have 8221m of 10000m, of which hog and trainer have 3 each.
func TestADeferredResizeIsToldWhatWouldFit(t *testing.T) {
	t.Parallel()
	const patch = `kubectl -n shop patch pod web --subresource=resize -p '{"spec":{"containers":[{"name":"app","resources":{"limits":{"cpu":"1729m"},"requests":{"cpu":"1729m"}}}]}}'`
	ownedBy := func(kind string) []metav1.OwnerReference {
		return []metav1.OwnerReference{{Kind: kind, Name: "x", Controller: new(true)}}
	}
	askFor := func(step *recording.Step, cpus string) {
		size := podIn(step, "web").Spec.Containers[0].Resources
		size.Requests[corev1.ResourceCPU], size.Limits[corev1.ResourceCPU] = resource.MustParse(cpus), resource.MustParse(cpus)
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

func TestAMemoryLimitInUseIsPutBack(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.35.4", "3-stuck")
	setCgroup(t, step, "cache", true, "memory.current", fmt.Sprint(100<<20))
	setCgroup(t, step, "cache", true, "memory.stat", fmt.Sprintf("anon %d\nfile %d\nshmem 0\n", 20<<20, 80<<20))
	if advice := adviceFor(t, step, "cache"); !strings.Contains(advice.Patch, `{"name":"store","resources":{"limits":{"memory":"256Mi"}}}`) ||
		len(advice.InUse) != 1 || advice.InUse[0].Use.Cache != 80<<20 {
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
