package faults

import (
	"fmt"
	"math"
	"runtime"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

const (
	podsInAWave = 1000
	// Of every so many pods, one holds a device, one completes a resize and one goes in the middle of a resize.
	churnPattern = 20
)

// shortLivedPod is as small as a pod can be, since 100,000 must pass under the race detector.
func shortLivedPod(node string, number int, desired, actual int64) *corev1.Pod {
	cpu := func(millicores int64) corev1.ResourceRequirements {
		return corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: *resource.NewMilliQuantity(millicores, resource.DecimalSI)}}
	}
	name := fmt.Sprint("job-", number)
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "batch", Name: name, UID: types.UID(name), Generation: desired / 100},
		Spec:       corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Name: "main", Resources: cpu(desired)}}},
		Status: corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{{
			Name: "main", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}},
			AllocatedResources: cpu(actual).Requests, Resources: new(cpu(actual)),
		}}},
	}
}

// wave brings in a thousand new pods, resizes some, and takes them all away. It counts the events by type.
func (s *simulation) wave(t *testing.T, first int, events map[string]int) {
	t.Helper()
	// The scene's own GPU stays listed.
	reply := listing(&podresourcesv1.ContainerResources{
		Name: "train", Devices: []*podresourcesv1.ContainerDevices{deviceOn(0, gpu, "GPU-0")}, CpuIds: []int64{2, 3},
		Memory: []*podresourcesv1.ContainerMemory{{MemoryType: simnode.Memory, Size: 1 << 30, Topology: deviceOn(0, "", "").GetTopology()}},
	})
	for number := first; number < first+podsInAWave; number++ {
		pod := shortLivedPod(s.node.Name(), number, 100, 100)
		s.node.SendPod(pod)
		switch number % churnPattern {
		case 0:
			reply.PodResources = append(reply.PodResources, &podresourcesv1.PodResources{
				Namespace: pod.Namespace, Name: pod.Name,
				Containers: []*podresourcesv1.ContainerResources{{Name: "main", Devices: []*podresourcesv1.ContainerDevices{deviceOn(0, "example.com/nic", pod.Name)}}},
			})
		case 1:
			s.node.SendPod(shortLivedPod(s.node.Name(), number, 200, 100))
			s.node.SendPod(shortLivedPod(s.node.Name(), number, 200, 200))
		case 2:
			s.node.SendPod(shortLivedPod(s.node.Name(), number, 200, 100))
		}
	}
	s.awaitShortLivedPods(t, podsInAWave)
	s.node.SetListReply(reply)
	s.poll(t, 10*time.Second)

	for number := first; number < first+podsInAWave; number++ {
		s.node.DeletePodObject(fmt.Sprint("batch/job-", number))
	}
	s.node.SetListReply(nil)
	s.awaitShortLivedPods(t, 0)
	for _, event := range s.TakeEvents() {
		events[fmt.Sprintf("%T", event)]++
	}
}

func (s *simulation) awaitShortLivedPods(t *testing.T, want int) {
	t.Helper()
	s.pollUntil(t, func(now *snapshot.Snapshot) error {
		if got := len(now.Pods) - len(s.healthy.Pods); got != want {
			return fmt.Errorf("%d short-lived pods are there, want %d", got, want)
		}
		return nil
	})
}

// settledHeap returns the live heap without the two things in it that depend on timing. The collector holds the pod
// updates of its last poll, so one pod comes and goes to replace a wave's. The stand-in's history is dropped.
func (s *simulation) settledHeap(t *testing.T) int64 {
	t.Helper()
	least := int64(math.MaxInt64)
	// A buffer that is in use during one reading only ever adds to it.
	for range 3 {
		pod := shortLivedPod(s.node.Name(), -1, 100, 100)
		s.node.SendPod(pod)
		s.awaitShortLivedPods(t, 1)
		s.node.DeletePodObject(pod.Namespace + "/" + pod.Name)
		s.awaitShortLivedPods(t, 0)
		s.node.CompactHistory()
		// The second collection empties the pools that the first only aged.
		runtime.GC()
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		least = min(least, int64(stats.HeapAlloc))
	}
	return least
}

func TestNothingIsKeptOfAHundredThousandPods(t *testing.T) {
	// The first waves size the collector's maps, and fill what it remembers of recent resizes.
	const pods, warmUp = 100_000, 12 * podsInAWave
	s := simulate(t, collector.PodsAPIServer)
	events := map[string]int{}
	var heap int64
	var goroutines int
	for first := 0; first < warmUp+pods; first += podsInAWave {
		if first == warmUp {
			heap, goroutines = s.settledHeap(t), runtime.NumGoroutine()
		}
		s.wave(t, first, events)
	}

	// That is 4 bytes for each pod.
	const slack = 384 << 10
	grown := s.settledHeap(t) - heap
	t.Logf("the live heap of %d KiB grew by %d KiB", heap>>10, grown>>10)
	if grown > slack {
		t.Errorf("the live heap grew by %d KiB, want at most %d", grown>>10, slack>>10)
	}
	harness.Eventually(t, func() error {
		// The first count may lack those of a connection that was being made anew. One for each wave would be 100.
		if now := runtime.NumGoroutine(); now > goroutines+10 {
			return fmt.Errorf("%d goroutines became %d", goroutines, now)
		}
		return nil
	})
	const each = (warmUp + pods) / churnPattern
	if events["snapshot.Assigned"] != each || events["snapshot.Released"] != each || events["snapshot.ResizeClosed"] != 2*each {
		t.Errorf("got the events %v, want %d assigned, as many released and twice as many resizes", events, each)
	}
	for _, total := range s.Snapshot().Outcomes {
		if want := map[snapshot.Outcome]uint64{snapshot.Completed: each, snapshot.Abandoned: each}[total.Outcome]; total.Count != want {
			t.Errorf("%d resizes were %s, want %d", total.Count, total.Outcome, want)
		}
	}
}
