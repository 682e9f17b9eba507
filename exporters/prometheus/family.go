package prometheus

import (
	"maps"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const prefix = "podresources_"

// family is one metric: its public names, and how to find its series.
type family struct {
	name, help string
	// labels come besides node, which every series has.
	labels  []string
	counter bool
	// A family has one of these two. The series of ofPods depend on nothing but each pod and the CPUs' topology, so
	// they are made again only for the pods that change.
	collect, ofPods func(*snapshot.Snapshot, *series)
	// isSame tells that collect gives the same series of two snapshots, which spares encoding them again. Without it,
	// the series depend on the state alone.
	isSame func(a, b *snapshot.Snapshot) bool
}

func podLabels(more ...string) []string { return append([]string{"namespace", "pod", "uid"}, more...) }

func containerLabels(more ...string) []string { return append(podLabels("container"), more...) }

func perSource(collect func(*snapshot.Source, *series)) func(*snapshot.Snapshot, *series) {
	return func(snap *snapshot.Snapshot, s *series) {
		for i := range snap.Sources {
			s.about(string(snap.Sources[i].Name))
			collect(&snap.Sources[i], s)
		}
	}
}

func perPod(collect func(*snapshot.Pod, *series)) func(*snapshot.Snapshot, *series) {
	return func(snap *snapshot.Snapshot, s *series) {
		for i := range snap.Pods {
			pod := &snap.Pods[i]
			s.about(pod.Namespace, pod.Name, pod.UID)
			collect(pod, s)
		}
	}
}

func perContainer(collect func(*snapshot.Container, *series)) func(*snapshot.Snapshot, *series) {
	return perPod(func(pod *snapshot.Pod, s *series) {
		for i := range pod.Containers {
			s.about(pod.Namespace, pod.Name, pod.UID, pod.Containers[i].Name)
			collect(&pod.Containers[i], s)
		}
	})
}

// unitOf names a resource's unit as kube-state-metrics does.
func unitOf(resource string) string {
	switch {
	case resource == snapshot.ResourceCPU:
		return "core"
	case resource == snapshot.ResourceMemory, snapshot.IsHugePages(resource):
		return "byte"
	default:
		return "integer"
	}
}

// addAmount appends millicores as cores, and bytes as they are, with the labels resource and unit.
func (s *series) addAmount(resource string, amount int64) {
	value := float64(amount)
	if resource == snapshot.ResourceCPU {
		value /= 1000
	}
	s.add(value, resource, unitOf(resource))
}

func seconds(at time.Time) float64 { return float64(at.UnixMilli()) / 1000 }

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// addCounts appends a series for each key of one or two label values, in order.
func addCounts(s *series, counts map[[2]string]int) {
	for _, key := range slices.SortedFunc(maps.Keys(counts), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		s.add(float64(counts[key]), key[:]...)
	}
}
