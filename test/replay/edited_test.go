package replay

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

// These tests edit a recorded step into a case that no recording has.

func podIn(step *recording.Step, name string) *corev1.Pod {
	return step.Pods[slices.IndexFunc(step.Pods, func(pod *corev1.Pod) bool { return pod.Name == name })]
}

func listed(step *recording.Step, name string) *podresourcesv1.PodResources {
	pods := step.List.GetPodResources()
	return pods[slices.IndexFunc(pods, func(pod *podresourcesv1.PodResources) bool { return pod.GetName() == name })]
}

// cgroupOf returns the directory of a pod's first container, or the pod's own.
func cgroupOf(t *testing.T, step *recording.Step, pod string, ofContainer bool) string {
	t.Helper()
	suffix := strings.ReplaceAll(string(podIn(step, pod).UID), "-", "_") + ".slice/"
	if ofContainer {
		suffix = strings.TrimPrefix(podIn(step, pod).Status.ContainerStatuses[0].ContainerID, "containerd://") + ".scope/"
	}
	for path := range step.Files {
		if strings.HasSuffix(path, suffix) {
			return path
		}
	}
	t.Fatalf("%s has no %s", step, suffix)
	return ""
}

func setCgroup(t *testing.T, step *recording.Step, pod string, ofContainer bool, file, text string) {
	t.Helper()
	step.Files[cgroupOf(t, step, pod, ofContainer)+file] = []byte(text)
}

func scrapeOnceConfirmed(t *testing.T, step *recording.Step) harness.Metrics {
	t.Helper()
	e := startOn(t, step, collector.PodsAPIServer)
	e.pass(t, longestWait)
	return e.scrape(t)
}

func TestEachKindOfDrift(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		step, pod        string
		ofContainer      bool
		file, text, want string
	}{
		"a lower quota":                   {"1-steady", "web", true, "cpu.max", "10000 100000", "cpu_limit"},
		"no quota":                        {"1-steady", "web", true, "cpu.max", "max 100000", "cpu_limit"},
		"a limit where the spec has none": {"1-steady", "idle", true, "memory.max", "4096000", "memory_limit"},
		"other exclusive CPUs":            {"1-steady", "trainer", true, "cpuset.cpus.effective", "0-11", "cpuset"},
		"outside the shared pool":         {"1-steady", "web", true, "cpuset.cpus.effective", "0-11", "cpuset"},
		"a pod under its containers' sum": {"1-steady", "web", false, "memory.max", "134217728", "memory_limit"},
		"a pod under its own limit":       {"1-steady", "pooled", false, "cpu.max", "20000 100000", "cpu_limit"},
		"while a resize is deferred":      {"3-stuck", "web", true, "memory.max", "4096000", "memory_limit"},
		"not a pod that allows more":      {"1-steady", "web", false, "memory.max", "max", ""},
		"not the same limit, by period":   {"1-steady", "web", true, "cpu.max", "25000 50000", ""},
		"not while a resize fails":        {"3-stuck", "cache", true, "memory.max", "4096000", ""},
	} {
		step := recording.MustLoad(t, "1.37.2", test.step)
		setCgroup(t, step, test.pod, test.ofContainer, test.file, test.text)
		metric := map[bool]string{true: "podresources_container_cgroup_drift", false: "podresources_pod_cgroup_drift"}[test.ofContainer]
		metrics := scrapeOnceConfirmed(t, step)
		err := metrics.Expect(1, metric, "pod="+test.pod, "setting="+test.want)
		if test.want == "" {
			err = metrics.ExpectNone(metric)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDriftIsFoundWithinFourPollsAndNeverConfirmedOnceUndone(t *testing.T) {
	t.Parallel()
	steady, drifted := recording.MustLoad(t, "1.37.2", "5-recovered"), recording.MustLoad(t, "1.37.2", "6-drifted")
	e := startOn(t, steady, collector.PodsAPIServer)
	suspected := func() bool {
		pods := e.Snapshot().Pods
		return pods[slices.IndexFunc(pods, func(pod snapshot.Pod) bool { return pod.Name == "cache" })].Containers[0].Drift != nil
	}
	// The exporter reads quiet cgroups on one poll in four, so start after different counts of polls.
	for extraPolls := range 4 {
		for range extraPolls + 1 {
			e.pass(t, time.Second)
		}
		harness.Must(t, e.node.SetFiles(drifted.Files))
		for polls := 0; polls < 4 && !suspected(); polls++ {
			e.pass(t, time.Second)
		}
		if !suspected() {
			t.Fatal("four polls have not found the change")
		}
		harness.Must(t, e.node.SetFiles(steady.Files))
		if e.pass(t, longestWait); suspected() {
			t.Fatal("the drift outlived the change")
		}
	}
}

func TestAConflictNeedsTwoUnfinishedPods(t *testing.T) {
	t.Parallel()
	// This kubelet still lists the finished pod.
	for other, want := range map[string]float64{"idle": 1, "finished": 0} {
		step := recording.MustLoad(t, "1.33.4", "1-steady")
		listed(step, other).GetContainers()[0].Devices = listed(step, "notebook").GetContainers()[0].GetDevices()[:1]
		conflicts := scrapeOnceConfirmed(t, step).Select("podresources_assignment_conflicts", "resource=example.com/gpu.shared")
		if conflicts.Sum() != want || len(conflicts) != int(want) {
			t.Errorf("with %s, got:\n%s", other, conflicts)
		}
	}
}

func TestWhatARunningInitContainerHoldsIsNotFree(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.34.3", "1-steady")
	before := scrapeOnceConfirmed(t, step)
	trainer := podIn(step, "trainer")
	trainer.Spec.InitContainers[0].RestartPolicy = nil
	trainer.Spec.InitContainers[0].Resources.Requests["example.com/nic"] = resource.MustParse("1")
	listed(step, "trainer").Containers = listed(step, "trainer").GetContainers()[1:]

	metrics := scrapeOnceConfirmed(t, step)
	harness.Must(t, metrics.ExpectNone("podresources_container_exclusive_cpus", "container=uploader"))
	harness.Must(t, metrics.ExpectNone("podresources_numa_free", "resource=example.com/nic"))
	if got, want := metrics.Select("podresources_numa_free", "resource=cpu"), before.Select("podresources_numa_free", "resource=cpu"); got.String() != want.String() || len(got) != 2 {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestOnlyTheMemoryManagersStateSplitsABlockAmongNodes(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.32.3", "1-steady")
	delete(step.Files, simnode.MemoryManagerState)
	metrics := scrapeOnceConfirmed(t, step)
	harness.Must(t, metrics.Expect(128<<20, "podresources_pod_pinned_memory_bytes", "pod=straddler", "numa_node=0-1"))
	harness.Must(t, metrics.Expect(3507494912, "podresources_numa_allocatable", "resource=memory", "numa_node=0"))
	harness.Must(t, metrics.ExpectNone("podresources_numa_assigned", "resource=memory"))
	harness.Must(t, metrics.ExpectNone("podresources_numa_free", "resource=memory"))
}
