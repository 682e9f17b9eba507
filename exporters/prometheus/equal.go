package prometheus

import (
	"maps"
	"reflect"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// haveSameSeries compares what the families of pods read. A test fails if one reads anything else.
// reflect.DeepEqual of whole pods would take a tenth of a cycle with a resize.
func haveSameSeries(a, b *snapshot.Pod) bool {
	if len(a.Containers) != len(b.Containers) {
		return false
	}
	for i := range a.Containers {
		if !isSameContainer(&a.Containers[i], &b.Containers[i]) {
			return false
		}
	}
	return a.PodRef == b.PodRef &&
		a.Sizes == b.Sizes &&
		a.CPUs.Same(b.CPUs) &&
		slices.EqualFunc(a.Memory, b.Memory, isSameBlock) &&
		maps.Equal(a.ResizeCounts, b.ResizeCounts) &&
		isDeepEqual(a.Status, b.Status) &&
		isDeepEqual(a.Resize, b.Resize) &&
		areDeepEqual(a.Drift, b.Drift)
}

func isSameContainer(a, b *snapshot.Container) bool {
	return a.Name == b.Name &&
		a.Sizes == b.Sizes &&
		a.Previous == b.Previous &&
		a.KernelCPUs.Same(b.KernelCPUs) &&
		a.Holding.CPUs.Same(b.Holding.CPUs) &&
		slices.EqualFunc(a.Holding.Memory, b.Holding.Memory, isSameBlock) &&
		slices.Equal(a.Holding.DRA, b.Holding.DRA) &&
		slices.Equal(a.Shares, b.Shares) &&
		slices.Equal(a.ChosenGPUs, b.ChosenGPUs) &&
		slices.Equal(a.Unavailable, b.Unavailable) &&
		isDeepEqual(a.NUMAAligned, b.NUMAAligned) &&
		isDeepEqual(a.Isolation, b.Isolation) &&
		areDeepEqual(a.Holding.Devices, b.Holding.Devices) &&
		areDeepEqual(a.Drift, b.Drift)
}

func isSameBlock(a, b snapshot.MemoryBlock) bool {
	return a.Resource == b.Resource && a.Bytes == b.Bytes && a.NUMA.Same(b.NUMA)
}

// isDeepEqual is quick for what two snapshots share.
func isDeepEqual[T any](a, b *T) bool { return a == b || reflect.DeepEqual(a, b) }

func areDeepEqual[T any](a, b []T) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || reflect.DeepEqual(a, b))
}
