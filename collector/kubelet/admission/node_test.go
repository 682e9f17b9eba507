package admission_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	gpu      = "example.com/gpu"
	gibibyte = 1 << 30
)

// node has two NUMA nodes, each with 4Gi, two GPUs and three cores of two threads. CPUs 0 and 1 are reserved.
type node struct{ *snapshot.Snapshot }

// newNode takes words such as "restricted pod full-pcpus-only". With none, the configuration is unknown.
func newNode(configuration string) node {
	n := node{&snapshot.Snapshot{Node: "here", State: &snapshot.State{
		HasPodStatus: true, KubeletVersion: "v1.37.2", NodeSpec: &snapshot.NodeSpec{Labels: map[string]string{"pool": "a"}},
		NodeAllocatable: snapshot.Quantities{{Resource: "cpu", Amount: 10_000}, {Resource: gpu, Amount: 4}, {Resource: "memory", Amount: 8 * gibibyte}, {Resource: "pods", Amount: 110}},
		Allocatable:     &snapshot.Holding{CPUs: ids("2-11"), Memory: []snapshot.MemoryBlock{{Resource: "memory"}}}, SharedPool: new(ids("0-11")),
	}}}
	for id := range 12 {
		n.CPUs = append(n.CPUs, snapshot.CPU{ID: id, Core: id &^ 1, Socket: new(id / 6), NUMA: snapshot.NewIDSet(id / 6)})
	}
	for id, cpus := range []int64{4, 6} {
		for resource, size := range map[string]int64{"cpu": cpus, "memory": 4 * gibibyte, gpu: 2} {
			n.NUMA = append(n.NUMA, snapshot.NUMAAccount{Resource: resource, NUMA: snapshot.NewIDSet(id), Allocatable: new(size), Free: new(size)})
		}
		n.MemoryGroups = append(n.MemoryGroups, snapshot.MemoryGroup{NUMANode: id})
	}
	if words := strings.Fields(configuration); len(words) > 0 {
		n.Config = &snapshot.KubeletConfig{TopologyPolicy: words[0], TopologyScope: "container", CPUOptions: map[string]string{}}
		for _, word := range words[1:] {
			if word == "pod" {
				n.Config.TopologyScope = word
			} else {
				n.Config.CPUOptions[word] = "true"
			}
		}
	}
	return n
}

func ids(list string) snapshot.IDSet {
	set, _ := snapshot.ParseIDSet(list)
	return set
}

func (n node) account(resource string, numa int) *snapshot.NUMAAccount {
	return &n.NUMA[slices.IndexFunc(n.NUMA, func(a snapshot.NUMAAccount) bool { return a.Resource == resource && a.NUMA.Contains(numa) })]
}

// holder is a running pod of one container. It has 1Gi on the NUMA nodes of memory, and a GPU on each node of gpus.
type holder struct {
	name, cpus, memory string
	gpus               []int
}

func (n node) run(h holder) *snapshot.Pod {
	pod := snapshot.Pod{PodRef: snapshot.PodRef{Namespace: "ml", Name: h.name}, CPUs: ids(h.cpus), Status: &snapshot.PodStatus{Phase: "Running", StartedAt: time.Unix(1, 0)}}
	holding, memory := snapshot.Holding{CPUs: pod.CPUs}, int64(0)
	for _, cpu := range pod.CPUs.List() {
		*n.account("cpu", cpu/6).Free--
	}
	if numa := ids(h.memory); !numa.IsEmpty() {
		pod.Memory, memory = []snapshot.MemoryBlock{{Resource: "memory", Bytes: gibibyte, NUMA: numa}}, gibibyte
		*n.account("memory", numa.List()[0]).Free -= gibibyte
		for _, id := range numa.List() {
			n.MemoryGroups[id].Group, n.MemoryGroups[id].Pods = numa, append(n.MemoryGroups[id].Pods, pod.PodRef)
		}
	}
	group := snapshot.DeviceGroup{Resource: gpu}
	for i, numa := range h.gpus {
		*n.account(gpu, numa).Free--
		group.Devices = append(group.Devices, snapshot.Device{ID: fmt.Sprint(h.name, i), NUMA: snapshot.NewIDSet(numa)})
		holding.Devices = []snapshot.DeviceGroup{group}
	}
	requests := snapshot.Quantities{
		{Resource: "cpu", Amount: int64(pod.CPUs.Size()) * 1000}, {Resource: gpu, Amount: int64(len(h.gpus))}, {Resource: "memory", Amount: memory}, {Resource: "pods", Amount: 1},
	}
	pod.Containers, pod.Requests = []snapshot.Container{{Name: "main", Holding: holding}}, &snapshot.Requests{Desired: requests, Counted: requests}
	n.Pods, n.SharedPool = append(n.Pods, pod), new(n.SharedPool.Without(pod.CPUs))
	return &n.Pods[len(n.Pods)-1]
}

// specOf spells out containers such as "init 1 1Gi, 2 1Gi 1": a kind, CPUs, memory and GPUs. They are named c0, c1 and so on.
func specOf(containers string) string {
	lists := map[string]string{}
	for i, container := range strings.Split(containers, ",") {
		words, list, more := strings.Fields(container), "containers", ""
		if words[0] == "init" || words[0] == "sidecar" {
			list, more, words = "initContainers", map[string]string{"sidecar": "restartPolicy: Always, "}[words[0]], words[1:]
		}
		limits := "cpu: " + words[0] + ", memory: " + words[1]
		if len(words) > 2 {
			limits += ", " + gpu + ": " + words[2]
		}
		lists[list] += fmt.Sprintf("{name: c%d, %sresources: {limits: {%s}}},", i, more, limits)
	}
	return "initContainers: [" + lists["initContainers"] + "], containers: [" + lists["containers"] + "]"
}

// fit judges from the excerpt that the plugin gets.
func (n node) fit(pod *admission.Pod, given admission.Settings) admission.Verdict {
	return admission.Fit(n.Excerpt(snapshot.TopicFit, ""), pod, given)
}

// expect wants a verdict such as "fits [1]" or "never: some words of an obstacle".
func expect(t *testing.T, name string, got admission.Verdict, want string) {
	t.Helper()
	result := map[admission.Result]string{admission.Fits: fmt.Sprint("fits ", got.PlacedOn), admission.DoesNotFit: "no", admission.Unknown: "unknown"}[got.Result]
	if got.Never {
		result = "never"
	}
	said := strings.Join(slices.Concat(got.Obstacles, got.Assumptions), " ") + fmt.Sprint(" without ", got.MustLeave)
	if wantResult, phrase, _ := strings.Cut(want, ": "); result != wantResult || !strings.Contains(said, phrase) {
		t.Errorf("%s:\nwant %s\ngot  %s: %s", name, want, result, said)
	}
}
