package aftermath

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// evictionHoldsFor gives an alert time to reach someone, although the pod may go at once.
	evictionHoldsFor = 15 * time.Minute
	maxEvictions     = 256
)

// evictedPods returns the pods that the kubelet has evicted for memory since the last poll. Their controller may have
// deleted them already.
func evictedPods(in *polldata.Inputs) map[snapshot.PodRef]*polldata.Pod {
	evicted := map[snapshot.PodRef]*polldata.Pod{}
	for _, update := range in.PodUpdates {
		for _, pod := range update.Items {
			if pod.Eviction != nil {
				evicted[pod.PodRef] = pod
			}
		}
	}
	return evicted
}

// judgeEviction blames lower memory requests where the pod's use was above its requests, and within their baselines.
func (h *History) judgeEviction(now time.Time, past *podHistory, pod *polldata.Pod) {
	at := polldata.Earliest(pod.Eviction.At, now)
	w, use := past.blameForEviction(pod.Eviction.Uses, at)
	if w == nil || past.wasEvicted {
		return
	}
	past.wasEvicted = true
	h.evictions = append(newest(h.evictions, maxEvictions-1), records.Eviction{
		Pod:       pod.PodRef,
		Workload:  pod.Status.Workload,
		Container: w.Container,
		Resize:    w.causeAt(snapshot.MemoryRequest, at),
		Request:   w.Applied[snapshot.MemoryRequest],
		Baseline:  w.baselineAt(snapshot.MemoryRequest, at).Resize.Old[snapshot.MemoryRequest],
		Use:       use,
		At:        at,
		SeenAt:    now,
	})
	slices.SortFunc(h.evictions, func(a, b records.Eviction) int { return cmp.Or(a.SeenAt.Compare(b.SeenAt), a.Pod.Compare(b.Pod)) })
}

// blameForEviction returns the watch whose request fell most, with that container's use, or nil if the pod would have
// been above its requests anyway. The kubelet compares whole pods (pkg/kubelet/eviction/helpers.go), and does not say
// what a container below its request had to spare.
func (p *podHistory) blameForEviction(uses []polldata.MemoryUse, at time.Time) (blamed *watch, use int64) {
	// A pod's own request stands for all of its containers'.
	isOfPod := func(use polldata.MemoryUse) bool { return use.Container == "" }
	hasPodRequest := slices.ContainsFunc(uses, isOfPod)
	var excess, totalCut, largestCut int64
	useOf := map[string]int64{}
	for _, one := range uses {
		if isOfPod(one) == hasPodRequest {
			excess += one.Use - one.Request
			useOf[one.Container] = one.Use
		}
	}
	for _, w := range p.watches {
		baseline := w.baselineAt(snapshot.MemoryRequest, at)
		if baseline == nil || (w.Container == "") != hasPodRequest {
			continue
		}
		cut := int64(baseline.Resize.Old[snapshot.MemoryRequest] - w.Applied[snapshot.MemoryRequest])
		totalCut += cut
		if cut > largestCut {
			blamed = w
			largestCut = cut
		}
	}
	if excess <= 0 || excess > totalCut {
		return nil, 0
	}
	return blamed, useOf[blamed.Container]
}

// holdEvictions forgets the old ones, and returns the others.
func (h *History) holdEvictions(now time.Time) (harms []polldata.Harm) {
	h.evictions = slices.DeleteFunc(h.evictions, func(old records.Eviction) bool { return now.Sub(old.SeenAt) >= evictionHoldsFor })
	for i := range h.evictions {
		eviction := &h.evictions[i]
		pod := &snapshot.Pod{PodRef: eviction.Pod, Status: &snapshot.PodStatus{Phase: "Failed", Workload: eviction.Workload}}
		harm := harmBy(&eviction.Resize, snapshot.KindEvictedAfterResize, pod, eviction.Container)
		harm.Field = snapshot.MemoryRequest
		harm.Baselines = []snapshot.SizeChange{{
			Container: eviction.Container,
			Old:       snapshot.Size{snapshot.MemoryRequest: eviction.Baseline},
			New:       snapshot.Size{snapshot.MemoryRequest: eviction.Request},
		}}
		harm.Since = eviction.At
		harm.Use = eviction.Use
		harms = append(harms, harm)
		h.deadline = polldata.Earliest(h.deadline, eviction.SeenAt.Add(evictionHoldsFor))
	}
	return harms
}
