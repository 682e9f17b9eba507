// Package advice is the stage of a poll that says how a blocked resize could go through. It is pure.
package advice

import (
	"cmp"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/eviction"
	"github.com/podresources/podresources-exporter/internal/words"
)

const maxTakers = 5

// Add gives each blocked resize of a state its advice.
func Add(state *snapshot.State) {
	for i := range state.Pods {
		if pod := &state.Pods[i]; pod.Resize != nil {
			pod.Resize.Advice = adviseResize(state, pod)
		}
	}
}

// adviseResize is nil where nothing is known that would help.
func adviseResize(state *snapshot.State, pod *snapshot.Pod) *snapshot.ResizeAdvice {
	if pod.Resize == nil || pod.Requests == nil || pod.Status == nil {
		return nil
	}
	advice := &snapshot.ResizeAdvice{}
	for _, blocked := range pod.Resize.States {
		switch {
		case blocked.Name == snapshot.Deferred:
			adviseRoom(advice, state, pod, blocked)
		case blocked.Cause == snapshot.CauseMemoryInUse:
			adviseMemoryLimits(advice, pod)
		}
	}
	if advice.Headroom == nil && advice.Sizes == nil {
		return nil
	}
	for i, advised := range advice.Sizes {
		advice.Sizes[i].Sidecar = slices.ContainsFunc(pod.Containers, func(c snapshot.Container) bool { return c.Name == advised.Container && c.Sidecar })
	}
	advice.Patch = words.PatchCommand(pod.PodRef, advice.Sizes, state.KubeletVersion)
	return advice
}

func adviseRoom(advice *snapshot.ResizeAdvice, state *snapshot.State, pod *snapshot.Pod, deferred snapshot.ResizeState) {
	others, canShrink := state.AdmittedBut(pod), true
	var needs []int64
	for _, request := range [...]snapshot.Field{snapshot.CPURequest, snapshot.MemoryRequest} {
		resource := request.Resource()
		room, known := headroom(state, pod, resource, deferred)
		excess := pod.Requests.Desired.Of(resource) - room
		if !known || (excess <= 0 && deferred.Shortfall.Resource != resource) {
			continue
		}
		advice.Headroom = append(advice.Headroom, snapshot.Headroom{
			Quantity: snapshot.Quantity{Resource: resource, Amount: max(room, 0)}, TakenBy: largestTakers(others, resource),
		})
		needs, canShrink = append(needs, excess), shrinkRequests(advice, pod, request, excess) && canShrink
	}
	if !canShrink {
		advice.Sizes = nil
	}
	advice.MustLeave, _ = eviction.Choose(others, needs, func(other *snapshot.Pod, need int) int64 { return other.Counted(advice.Headroom[need].Resource) })
}

// headroom prefers the figures of now to those in the kubelet's message, which are from its last try.
func headroom(state *snapshot.State, pod *snapshot.Pod, resource string, deferred snapshot.ResizeState) (room int64, known bool) {
	inMessage := deferred.Shortfall.Resource == resource
	capacity := state.NodeAllocatable.Of(resource)
	if capacity == 0 && inMessage {
		capacity = deferred.Capacity
	}
	if requested, known := state.Requested(resource); known {
		return capacity - (requested - pod.Counted(resource)), capacity > 0
	}
	return capacity - deferred.UsedByOthers, inMessage
}

func largestTakers(pods []*snapshot.Pod, resource string) (takers []snapshot.PodAmount) {
	for _, pod := range pods {
		if amount := pod.Counted(resource); amount > 0 {
			takers = append(takers, snapshot.PodAmount{Pod: pod.PodRef, Amount: amount})
		}
	}
	slices.SortStableFunc(takers, func(a, b snapshot.PodAmount) int { return cmp.Compare(b.Amount, a.Amount) })
	return slices.Clone(takers[:min(len(takers), maxTakers)])
}

// shrinkRequests takes an excess off the requests that were raised, the largest rise first, and none below what it has.
// It reports whether that is enough.
func shrinkRequests(advice *snapshot.ResizeAdvice, pod *snapshot.Pod, request snapshot.Field, excess int64) bool {
	parts := []snapshot.Part{pod.WholePart()}
	if !pod.Sizes.Desired[request].IsSet() {
		parts = parts[:0]
		for i := range pod.Containers {
			if !pod.Containers[i].Init {
				parts = append(parts, pod.ContainerPart(&pod.Containers[i]))
			}
		}
	}
	rise := func(part snapshot.Part) int64 { // a request cannot be taken away again, so 1 is the least
		return int64(part.Sizes.Desired[request] - max(part.Sizes.Allocated[request].Or(part.Sizes.Actual[request]), 1))
	}
	slices.SortStableFunc(parts, func(a, b snapshot.Part) int { return cmp.Compare(rise(b), rise(a)) })
	for _, part := range parts {
		if cut := min(rise(part), excess); cut > 0 {
			size := sizeFor(advice, part.Container)
			size[request], excess = part.Sizes.Desired[request]-snapshot.Amount(cut), excess-cut
			if pod.Status.QOSClass == "Guaranteed" { // a resize may not change the class
				size[limitOf(request)] = size[request]
			}
		}
	}
	return excess <= 0
}

func limitOf(request snapshot.Field) snapshot.Field {
	if request == snapshot.CPURequest {
		return snapshot.CPULimit
	}
	return snapshot.MemoryLimit
}

// sizeFor returns the advised size of a container, which is good until the next call.
func sizeFor(advice *snapshot.ResizeAdvice, container string) *snapshot.Size {
	i := slices.IndexFunc(advice.Sizes, func(size snapshot.AdvisedSize) bool { return size.Container == container })
	if i < 0 {
		i, advice.Sizes = len(advice.Sizes), append(advice.Sizes, snapshot.AdvisedSize{Container: container})
	}
	return &advice.Sizes[i].Size
}

// adviseMemoryLimits puts back each limit in force that the spec lowers, with its request.
func adviseMemoryLimits(advice *snapshot.ResizeAdvice, pod *snapshot.Pod) {
	putBack := func(container string, sizes *snapshot.Sizes) {
		limit, request := sizes.InForce(snapshot.MemoryLimit), sizes.InForce(snapshot.MemoryRequest)
		if desired := sizes.Desired[snapshot.MemoryLimit]; !desired.IsSet() || desired >= limit {
			return
		}
		if pod.Status.QOSClass == "Guaranteed" {
			request = limit
		}
		size := sizeFor(advice, container)
		if size[snapshot.MemoryLimit] = limit; request.IsSet() && request != sizes.Desired[snapshot.MemoryRequest] {
			size[snapshot.MemoryRequest] = request
		}
	}
	putBack("", &pod.Sizes)
	for i := range pod.Containers {
		putBack(pod.Containers[i].Name, &pod.Containers[i].Sizes)
	}
}
