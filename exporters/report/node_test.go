package report_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness/recording"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func holdingCPUs(name string, cpus ...int) snapshot.Pod {
	pod := podOf(snapshot.Container{Holding: snapshot.Holding{CPUs: ids(cpus...)}})
	pod.Name, pod.CPUs = name, ids(cpus...)
	return pod
}

func TestTheCPUMapGroupsThreadsByCore(t *testing.T) {
	withPool := holdingCPUs("pool", 4)
	withPool.CPUs = ids(4, 6)
	snap := nodeWith(holdingCPUs("one", 1, 3), withPool, holdingCPUs("two", 3))
	snap.SharedPool = new(ids(0, 2, 5))
	const want = `
  NUMA 0  | 0 2 | 1 3 |
          | - . | A ! |
  NUMA 1  | 4 6 | 5 7 |
          | C B | . + |
`
	text := nodeText(t, snap)
	if !strings.Contains(text, want) {
		t.Errorf("want%sin:\n%s", want, text)
	}
	says(t, text, "A shop/one app cpu 0 1,3", "B shop/pool (pod) cpu 1 4,6", "C shop/pool app cpu 1 4", "The shared pool has 3 CPUs: 0,2,5.")
}

func TestALargeMachineFitsTheScreenWithAKeyForEachHolder(t *testing.T) {
	snap := nodeWith()
	snap.CPUs = nil
	for id := range 256 {
		snap.CPUs = append(snap.CPUs, snapshot.CPU{ID: id, Core: id % 128, NUMA: ids(id % 128 / 32)})
		snap.Pods = append(snap.Pods, holdingCPUs(fmt.Sprint("p", id), id))
	}
	text := nodeText(t, snap)
	says(t, text, "Z shop/p25 ", "AA shop/p26 ", "IV shop/p255 ", "NUMA 0 | 0 128 | 1 129 |")
	for line := range strings.Lines(text) {
		if len(line) > 101 {
			t.Fatalf("too wide: %s", line)
		}
	}
}

func TestWhatIsUnknownIsNotShownAsNone(t *testing.T) {
	n := startNode(t, webPod())
	n.must(n.StopKubelet(), n.StopAPIServer())
	snap := n.after(0)
	for _, text := range []string{nodeText(t, snap), pageText(t, snap)} {
		says(t, text, "pods unknown", "Unknown: the podresources source is down", "Unknown: pod status is not available", "Unknown: the kubelet has not said")
		neverSays(t, text, "0 pods", "0 open")
	}
}

func TestNothingIsFreeWhileTheKubeletDoesNotSay(t *testing.T) {
	for name, outage := range map[string]func(*watchedNode){
		"stopped":  func(n *watchedNode) { n.must(n.StopKubelet()) },
		"no offer": func(n *watchedNode) { n.SetFault(simnode.Throttle, simnode.GetAllocatableResources) },
		"empty replies": func(n *watchedNode) {
			n.SetListBytes([]byte{})
			n.SetAllocatableBytes([]byte{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			pod := webPod()
			pod.Containers[0].Devices = []simnode.Device{{Resource: gpu, ID: "GPU-0", NUMA: []int{0}}}
			n := startNode(t, pod)
			n.AddDevices(simnode.Device{Resource: gpu, ID: "GPU-1", NUMA: []int{0}})
			says(t, nodeText(t, n.after(0)), "GPU-1 0 free", gpu+" 1 of 2")

			outage(n)
			snap := n.until(func(snap *snapshot.Snapshot) bool { return !snap.KnowsFree() })
			says(t, nodeText(t, snap), "GPU-0 0 shop/web app", "GPU-1 0 holder unknown", gpu+" ? of 2")
			for _, snap := range []*snapshot.Snapshot{snap, n.after(time.Hour)} {
				neverSays(t, nodeText(t, snap)+pageText(t, snap), "GPU-1 0 free", ">free", "1 of 2", "2 of 2", "has no devices")
			}
		})
	}
}

func TestWhatIsWrongComesFirstAndWorstFirst(t *testing.T) {
	holder := func(name string) simnode.Pod {
		return simnode.Pod{Namespace: "ml", Name: name, Containers: []simnode.Container{{Name: "main", Devices: []simnode.Device{{Resource: gpu, ID: "GPU-0"}}}}}
	}
	waiting := webPod()
	waiting.Name = "waiting"
	n := startNode(t, webPod(), waiting, holder("one"), holder("two"))
	n.must(n.SetCgroup("shop/web", "app", "memory.max", "536870912"), n.AskResize("shop/waiting", "app", simnode.Size{CPURequest: 900}), n.DeferResize("shop/waiting", "no room"))
	snap := n.after(longestWait)
	for _, text := range []string{nodeText(t, snap), pageText(t, snap)} {
		saysInOrder(t, text, "held by more than one pod", "has drifted", "shop/waiting", "Requests", "CPUs by core")
	}
}

func TestAnOrdinaryNodeShowsItsRequestsAndNoEmptySection(t *testing.T) {
	n := startRecorded(t, recording.MustLoad(t, "1.29.4", "3-stuck"))
	says(t, nodeText(t, n.after(0)), "cpu ? 8622m 4650m ?", "the Node has not been read")

	n = startRecorded(t, recording.MustLoad(t, "1.29.4", "3-stuck"))
	n.SetNodeObject(&corev1.Node{Status: corev1.NodeStatus{Allocatable: corev1.ResourceList{"cpu": resource.MustParse("12"), "memory": resource.MustParse("1Gi")}}})
	snap := n.after(0)
	says(t, nodeText(t, snap), "cpu 12 8622m 4650m 3378m ml/trainer 3, shop/hog 3, ml/straddler 2", "sees 0 of CPU and 368.52Mi of memory free")
	says(t, pageText(t, snap), ">3378m<", "ml/trainer 3, shop/hog 3")
	for _, text := range []string{nodeText(t, snap), pageText(t, snap)} {
		neverSays(t, text, "CPUs by core", "shared pool")
	}

	snap = nodeWith(podOf(snapshot.Container{}))
	snap.Allocatable = &snapshot.Holding{}
	for _, text := range []string{nodeText(t, snap), podText(t, snap), pageText(t, snap)} {
		neverSays(t, text, "Resizes", "Holders", "Holds", "Devices", "CPUs by core", "of allocatable", "NUMA")
	}
}

func TestThePoliciesAreShownOrCalledUnknown(t *testing.T) {
	snap := nodeWith()
	says(t, nodeText(t, snap), "policies Unknown: the kubelet's configuration has not been read")
	says(t, pageText(t, snap), "configuration has not been read")

	snap.Config = &snapshot.KubeletConfig{
		CPUPolicy: "static", CPUOptions: map[string]string{"strict-cpu-reservation": "true", "full-pcpus-only": "true"},
		MemoryPolicy: "None", TopologyPolicy: "restricted", TopologyScope: "pod",
	}
	says(t, nodeText(t, snap), "CPU static full-pcpus-only=true, strict-cpu-reservation=true memory None topology restricted pod")
	says(t, pageText(t, snap), ">restricted<", "full-pcpus-only=true")
}

func TestTheKernelsFreeHugePagesStandUnderTheirNUMANode(t *testing.T) {
	const pages = "hugepages-2Mi"
	snap := nodeWith()
	snap.NUMA = []snapshot.NUMAAccount{{Resource: pages, NUMA: ids(1), Allocatable: new(int64(8 * mi)), Free: new(int64(4 * mi))}}
	snap.KernelFreeHugePages = []snapshot.MemoryBlock{{Resource: pages, NUMA: ids(1), Bytes: 2 * mi}}
	says(t, nodeText(t, snap), "RESOURCE NUMA 0 NUMA 1 hugepages-2Mi - 4Mi of 8Mi hugepages-2Mi in the kernel - 2Mi")
}
