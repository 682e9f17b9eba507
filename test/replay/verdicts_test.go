package replay

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

// verdicts returns the confirmed findings, and the counts of what drift cannot judge.
func verdicts(t *testing.T, step *recording.Step) string {
	t.Helper()
	metrics := scrapeOnceConfirmed(t, step)
	var found []string
	for _, sample := range metrics.Select("podresources_finding") {
		found = append(found, strings.Join(strings.Fields(fmt.Sprint(sample.Metric["kind"], " ", sample.Metric["pod"], " ", sample.Metric["subject"])), " "))
	}
	for _, sample := range metrics.Select("podresources_containers_unchecked") {
		found = append(found, fmt.Sprint(sample.Value, " ", sample.Metric["reason"]))
	}
	slices.Sort(found)
	return strings.Join(slices.Compact(found), ", ")
}

func TestASteadyNodeHasNoFinding(t *testing.T) {
	t.Parallel()
	releases, err := recording.Releases()
	harness.Must(t, err)
	for _, release := range releases {
		want := map[string]string{"1.34.3-runtimes": "1 sandboxed"}[release]
		if got := verdicts(t, recording.MustLoad(t, release, "1-steady")); got != want {
			t.Errorf("%s: got %q, want %q", release, got, want)
		}
	}
}

func TestResizesUnderCrunAndGVisor(t *testing.T) {
	t.Parallel()
	resized := recording.MustLoad(t, "1.34.3-runtimes", "2-resized")
	if got := verdicts(t, resized); got != "1 sandboxed, resize gvisor error" {
		t.Errorf("got %q", got)
	}
	// crun sets the limits in a cgroup below the container's own.
	for path := range resized.Files {
		if strings.HasSuffix(path, "/container/memory.max") {
			resized.Files[path] = []byte("4096")
		}
	}
	if got := verdicts(t, resized); !strings.Contains(got, "drift crun memory_limit") {
		t.Errorf("with another limit, got %q", got)
	}
}

// editedNode is the steady step of 1.38, on which ml/trainer has CPUs 2 and 4-5, and ml/straddler 3 and 6.
type editedNode struct {
	*recording.Step
	t *testing.T
}

func (n editedNode) set(pod, file, text string) {
	n.Files[cgroupOf(n.t, n.Step, pod, true)+file] = []byte(text)
}

func (n editedNode) unlimitCache(runtimeClass string) {
	const pod = "cache"
	podIn(n.Step, pod).Spec.RuntimeClassName = &runtimeClass
	n.set(pod, "cpu.max", "max 100000")
	n.set(pod, "memory.max", "max")
}

// replaceIn changes every cgroup file of containers that has this name and text.
func (n editedNode) replaceIn(file, old, text string) {
	for path, content := range n.Files {
		if strings.HasSuffix(path, ".scope/"+file) && (old == "" || strings.TrimSpace(string(content)) == old) {
			n.Files[path] = []byte(text)
		}
	}
}

// setCPUState gives ml/straddler some CPUs, and moves the shared containers. The kubelet does not check a checksum of 0.
func (n editedNode) setCPUState(pool, straddler string) {
	n.Files[simnode.CPUManagerState] = fmt.Appendf(nil, `{"policyName":"static","defaultCpuSet":%q,"entries":{%q:{"train":"4-5","uploader":"2"},%q:{"main":%q}},"checksum":0}`,
		pool, podIn(n.Step, "trainer").UID, podIn(n.Step, "straddler").UID, straddler)
	if pool != "" {
		n.replaceIn("cpuset.cpus.effective", "0-1,7-11", pool)
	}
}

func (n editedNode) editMemoryState(old, text string) {
	var file struct{ Data string }
	harness.Must(n.t, json.Unmarshal(n.Files[simnode.MemoryManagerState], &file))
	n.Files[simnode.MemoryManagerState] = []byte(strings.Replace(file.Data, old, text, 1))
}

func TestAHealthyNodeRaisesNothingAndAFaultIsNamed(t *testing.T) {
	t.Parallel()
	const management, node0 = "target.workload.openshift.io/management", simnode.SystemDevices + "/node/node0/"
	const cpusRefused, memoryRefused = "state_refused cpu_manager_state", "state_refused memory_manager_state"
	for name, test := range map[string]struct {
		edit func(editedNode)
		want string
	}{
		"a sandbox":            {func(n editedNode) { n.unlimitCache("any-name") }, "1 sandboxed"},
		"a sandbox by default": {func(n editedNode) { n.unlimitCache(""); n.set("cache", "cgroup.procs", "") }, "1 sandboxed"},
		"a sandbox's pod is checked": {func(n editedNode) {
			n.unlimitCache("gvisor")
			setCgroup(t, n.Step, "cache", false, "memory.max", "4096")
		}, "1 sandboxed, drift cache memory_limit"},
		"a runtime class with processes":      {func(n editedNode) { n.unlimitCache("nvidia"); n.set("cache", "cgroup.procs", "0") }, "drift cache cpu_limit, drift cache memory_limit"},
		"a runtime class with one limit lost": {func(n editedNode) { n.unlimitCache("nvidia"); n.set("cache", "cpu.max", "50000 100000") }, "drift cache memory_limit"},
		"a pod on the reserved CPUs": {func(n editedNode) {
			podIn(n.Step, "hog").Annotations = map[string]string{management: "{}"}
			n.set("hog", "cpuset.cpus.effective", "0-1")
		}, "1 exempt"},
		"such a pod on pinned CPUs": {func(n editedNode) {
			podIn(n.Step, "hog").Annotations = map[string]string{management: "{}"}
			n.set("hog", "cpuset.cpus.effective", "0-4")
		}, "1 exempt, drift hog cpuset"},
		"CRI-O's shared CPUs": {func(n editedNode) {
			podIn(n.Step, "trainer").Annotations = map[string]string{"cpu-shared.crio.io/train": "enable"}
			n.set("trainer", "cpuset.cpus.effective", "1,4-5")
			n.set("trainer", "cpu.max", "300000 100000")
		}, "1 exempt"},
		"a cgroup elsewhere":              {func(n editedNode) { podIn(n.Step, "cache").Status.ContainerStatuses[0].ContainerID = "containerd://0" }, "1 not_found"},
		"memory.high below the request":   {func(n editedNode) { n.set("cache", "memory.high", "4096") }, "drift cache memory_high"},
		"memory.high at no limit":         {func(n editedNode) { n.set("cache", "memory.high", "max") }, ""},
		"memory on any node":              {func(n editedNode) { n.set("trainer", "cpuset.mems.effective", "0-1") }, "drift trainer memory_nodes"},
		"a CPU pinned and shared":         {func(n editedNode) { n.setCPUState("0-1,4,7-11", "3,6") }, cpusRefused},
		"a CPU that is not the machine's": {func(n editedNode) { n.setCPUState("0-1,7-12", "3,6") }, cpusRefused},
		"half of the reserved CPUs":       {func(n editedNode) { n.setCPUState("0,7-11", "3,6") }, cpusRefused},
		"strict reservation":              {func(n editedNode) { n.setCPUState("7-11", "3,6") }, ""},
		"leaked CPUs":                     {func(n editedNode) { n.setCPUState("0-1,7-9", "3,6") }, "cpus_leaked cpu_manager_state"},
		"a lost entry": {func(n editedNode) {
			n.setCPUState("0-1,3,6-11", "")
			n.set("straddler", "cpuset.cpus.effective", "0-1,3,6-11")
			n.set("straddler", "cpu.max", "200000 100000")
			listed(n.Step, "straddler").GetContainers()[0].CpuIds = nil
		}, "not_pinned straddler cpu"},
		"memory that has moved":         {func(n editedNode) { n.Files[node0+"meminfo"] = []byte("Node 0 MemTotal: 4000000 kB") }, memoryRefused},
		"fewer huge pages":              {func(n editedNode) { n.Files[node0+"hugepages/hugepages-2048kB/nr_hugepages"] = []byte("31") }, memoryRefused},
		"as many huge pages":            {func(n editedNode) { n.Files[node0+"hugepages/hugepages-2048kB/nr_hugepages"] = []byte("32") }, ""},
		"overlapping groups":            {func(n editedNode) { n.editMemoryState(`"numaAffinity":[0]`, `"numaAffinity":[0,1]`) }, memoryRefused},
		"a group on an empty NUMA node": {func(n editedNode) { n.editMemoryState(`"cells":[1]`, `"cells":[0,1]`) }, memoryRefused},
		"accounts that do not balance":  {func(n editedNode) { n.editMemoryState(`"numberOfAssignments":4`, `"numberOfAssignments":5`) }, memoryRefused},
		"a damaged DRA state": {func(n editedNode) {
			n.Files[simnode.KubeletRoot+"/dra_manager_state"] = []byte(`{"Data":"{}","Checksum":1}`)
		}, "checkpoint dra_manager_state, source_down checkpoints"},
		"the DRA state of 1.30": {func(n editedNode) {
			n.Files[simnode.KubeletRoot+"/dra_manager_state"] = []byte(`{"version":"v1","checksum":4}`)
		}, ""},
	} {
		step := recording.MustLoad(t, "1.38.0-rc.0", "1-steady")
		test.edit(editedNode{step, t})
		if got := verdicts(t, step); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestFaultsThatTouchEveryContainer(t *testing.T) {
	t.Parallel()
	for want, edit := range map[string]func(editedNode){
		"drift web cpu_limit": func(n editedNode) { n.replaceIn("cpu.max", "", "max 100000") },
		"drift hog cpuset":    func(n editedNode) { n.setCPUState("", "3,6-11") },
	} {
		step := recording.MustLoad(t, "1.38.0-rc.0", "1-steady")
		edit(editedNode{step, t})
		if got := verdicts(t, step); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q among them", got, want)
		}
	}
}

func TestLeakedCPUsAreNotFree(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.38.0-rc.0", "1-steady")
	editedNode{step, t}.setCPUState("0-1,7-9", "3,6")
	harness.Must(t, scrapeOnceConfirmed(t, step).Expect(3, "podresources_numa_free", "resource=cpu", "numa_node=1"))
}

func TestAVolumeLargerThanItsPodKeepsNoResizeOpen(t *testing.T) {
	t.Parallel()
	resized := recording.MustLoad(t, "1.38.0-rc.0", "2-resized")
	harness.Must(t, scrapeOnceConfirmed(t, resized).ExpectNone("podresources_pod_resize_state"))
	e := startOn(t, recording.MustLoad(t, "1.38.0-rc.0", "1-steady"), collector.PodsAPIServer)
	harness.Must(t, resized.Play(e.node))
	harness.Eventually(t, func() error {
		e.pass(t, time.Second)
		return e.scrape(t).Expect(4, "podresources_resizes_total", "outcome=completed")
	})
}

func TestALimitThatAnOldKubeletNeverAppliesKeepsItsResizeOpen(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.31.4", "1-steady")
	delete(podIn(step, "cache").Status.ContainerStatuses[0].Resources.Limits, corev1.ResourceCPU)
	harness.Must(t, scrapeOnceConfirmed(t, step).Expect(1, "podresources_pod_resize_state", "pod=cache", "state=proposed"))
}

func TestAPodRejectedAfterARebootIsDatedByItsRejection(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.34.3", "1-steady")
	pod, at := podIn(step, "notebook"), step.RecordedAt.Add(72*time.Hour)
	pod.Status = corev1.PodStatus{Phase: corev1.PodFailed, Reason: "UnexpectedAdmissionError", Message: "Pod was rejected: no devices", StartTime: pod.Status.StartTime}
	pod.ManagedFields[len(pod.ManagedFields)-1].Time.Time = at
	harness.Must(t, scrapeOnceConfirmed(t, step).Expect(float64(at.Unix()), "podresources_pod_rejected_timestamp_seconds", "pod=notebook"))

	// The Pods API has no such time, so the event dates it.
	pod.ManagedFields = nil
	e := startOn(t, recording.MustLoad(t, "1.34.3", "1-steady"), collector.PodsKubelet)
	e.pass(t, 72*time.Hour)
	e.node.SendPod(pod)
	harness.Eventually(t, func() error {
		e.pass(t, time.Second)
		if got := e.scrape(t).Select("podresources_pod_rejected_timestamp_seconds").Sum(); got < float64(at.Unix()) {
			return fmt.Errorf("it is dated %v, before %v", got, at.Unix())
		}
		return nil
	})
}

func TestAStaticPodWithoutAMirrorKeepsItsMemory(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.34.3", "1-steady")
	step.Pods = slices.DeleteFunc(step.Pods, func(pod *corev1.Pod) bool { return pod.Name == "straddler" })
	harness.Must(t, scrapeOnceConfirmed(t, step).Expect(448<<20, "podresources_numa_assigned", "resource=memory", "numa_node=0"))
}

func TestEachPodSourceSaysWhatItCannotSee(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		release             string
		source              collector.PodsSource
		resizeStates, drift float64
	}{
		{"1.34.3", collector.PodsAPIServer, 1, 1}, {"1.34.3", collector.PodsLogs, 0, 0}, {"1.31.4", collector.PodsLogs, 1, 0}, {"1.31.4", collector.PodsNone, 0, 0},
	} {
		e := startOn(t, recording.MustLoad(t, test.release, "1-steady"), test.source)
		harness.Must(t, e.scrape(t).Expect(test.resizeStates, "podresources_feature_available", "feature=resize_states"))
		harness.Must(t, e.scrape(t).Expect(test.drift, "podresources_feature_available", "feature=drift"))
		if said := strings.Join(e.Snapshot().NotSeen, " "); strings.Contains(said, "deferred") != (test.resizeStates == 0) {
			t.Errorf("%s with %s says: %s", test.release, test.source, said)
		}
	}
}
