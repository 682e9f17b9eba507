package preview

import (
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/advice"
	"github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// advise returns the advice that a resize would get once it was stuck, or nil. Its line is for the pod as it is now.
func (p *Pod) advise(snap *snapshot.Snapshot, asked sizes.Spec, judgement resize.Judgement, mayBeFree map[string]int64) *snapshot.ResizeAdvice {
	stuck := snapshot.ResizeState{Name: snapshot.StateName(judgement.Verdict), Cause: judgement.Cause, Since: snap.TakenAt}
	switch judgement.Cause {
	case snapshot.CauseCPU, snapshot.CauseMemory, snapshot.CauseMemoryInUse:
	case snapshot.CauseNodeCapacity:
		// What would fit is worked out as for any lack of room.
		stuck.Name = snapshot.Deferred
		stuck.Cause = snapshot.CauseCPU
		if asked.Footprint(snapshot.CPURequest) <= snap.NodeAllocatable.Of(snapshot.ResourceCPU) {
			stuck.Cause = snapshot.CauseMemory
		}
	default:
		return nil // the only line would be the size that it has
	}
	state := *snap.State
	state.Pods = slices.Clone(state.Pods)
	pod := state.Pod(p.PodRef)
	setDesired(pod, asked)
	pod.Resize = &snapshot.Resize{Start: snap.TakenAt, States: []snapshot.ResizeState{stuck}}
	advice.Add(&state) // this also renews the advice of the snapshot's other resizes, which no preview shows
	if pod.Resize.Advice != nil {
		p.rewriteLine(snap, asked, pod.Resize.Advice, mayBeFree)
	}
	return pod.Resize.Advice
}

// setDesired gives a copy of a pod the spec that a patch would.
func setDesired(pod *snapshot.Pod, asked sizes.Spec) {
	pod.Sizes.Desired = asked.Whole
	pod.Containers = slices.Clone(pod.Containers)
	for i := range pod.Containers {
		pod.Containers[i].Sizes.Desired = asked.Containers[i]
	}
	pod.Requests = new(*pod.Requests)
	pod.Requests.Desired = withRequests(pod.Requests.Desired, asked.Footprint(snapshot.CPURequest), asked.Footprint(snapshot.MemoryRequest))
	pod.Status = new(*pod.Status)
	pod.Status.Reported = nil
	pod.Status.ResizeAskedBy = ""
}

func withRequests(quantities snapshot.Quantities, millicores, bytes int64) snapshot.Quantities {
	changed := snapshot.Quantities{{Resource: snapshot.ResourceCPU, Amount: millicores}, {Resource: snapshot.ResourceMemory, Amount: bytes}}
	for _, quantity := range quantities {
		if quantity.Resource != snapshot.ResourceCPU && quantity.Resource != snapshot.ResourceMemory {
			changed = append(changed, quantity)
		}
	}
	slices.SortFunc(changed, func(a, b snapshot.Quantity) int { return strings.Compare(a.Resource, b.Resource) })
	return changed
}

// rewriteLine makes one line of the patch and of what the advice changes in it. It leaves none unless that would
// change something, and apply with no risk.
func (p *Pod) rewriteLine(snap *snapshot.Snapshot, asked sizes.Spec, given *snapshot.ResizeAdvice, mayBeFree map[string]int64) {
	instead := resize.Patched(asked.Pod, slices.Concat(p.Patch, p.admitted, given.Sizes, cutUnderSameLimit(asked, given.Headroom)))
	judgement := resize.Judge(snap.State, resize.Question{Asked: instead, Usage: snap.Usage, Placement: p.placement, MayBeFree: mayBeFree})
	given.Sizes = nil
	given.Restarts = nil
	given.StillLowers = nil
	given.SetsBack = false
	if judgement.IsSafe() {
		given.Restarts = judgement.Restarts
		for _, change := range resize.Changes(instead) {
			container := p.Container(change.Container)
			isAmongInit := container != nil && (container.Init || container.Sidecar)
			given.Sizes = append(given.Sizes, snapshot.AdvisedSize{Container: change.Container, Sidecar: isAmongInit, Size: change.New})
		}
	}
	given.Patch = words.PatchCommand(p.PodRef, given.Sizes, snap.KubeletVersion)
}

// cutUnderSameLimit cuts to the headroom a request that alone rises, under a limit that stays. Advice could only set it
// back, since it keeps the ratio of limit to request that a spec has. But the spec is still the old one, with a higher ratio.
func cutUnderSameLimit(asked sizes.Spec, headroom []snapshot.Headroom) (cuts []snapshot.AdvisedSize) {
	for _, room := range headroom {
		request, limit, unit := snapshot.CPURequest, snapshot.CPULimit, snapshot.Amount(1)
		if room.Resource == snapshot.ResourceMemory {
			request, limit, unit = snapshot.MemoryRequest, snapshot.MemoryLimit, 1<<20
		}
		changes := slices.DeleteFunc(resize.Changes(asked), func(change snapshot.SizeChange) bool {
			return change.New[request] == snapshot.Unknown && change.New[limit] == snapshot.Unknown
		})
		excess := snapshot.Amount(asked.Footprint(request) - room.Amount)
		if len(changes) != 1 || changes[0].New[limit] != snapshot.Unknown || excess <= 0 {
			continue
		}
		cut := snapshot.AdvisedSize{Container: changes[0].Container}
		cut.Size[request] = (changes[0].New[request] - excess) / unit * unit
		if cut.Size[request] > max(changes[0].Old[request], 0) {
			cuts = append(cuts, cut)
		}
	}
	return cuts
}
