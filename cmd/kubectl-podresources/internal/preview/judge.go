package preview

import (
	"cmp"
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
)

// OnNode judges the pods of one node, each after those before it have taken their room. Advice then shares out the room
// that is left, so that all the commands fit together. It changes the snapshot so.
func OnNode(snap *snapshot.Snapshot, pods []*Pod) []clusterreport.PodPreview {
	previews := make([]clusterreport.PodPreview, len(pods))
	// blocked has the pods that may need advice, as they were before they took any room.
	blocked := make([]*snapshot.Pod, len(pods))
	// mayBeFree is what pods with no verdict have taken. A deferred resize may get that in their place, and more.
	mayBeFree := map[string]int64{}
	for i, pod := range pods {
		seen := snap.Pod(pod.PodRef)
		if doubt := doubtOfExporter(snap, seen, pod); doubt != "" {
			previews[i] = Alone(pod, doubt)
			continue
		}
		asked := pod.asked(seen)
		previews[i] = pod.judge(snap, asked, mayBeFree)
		verdict := previews[i].Verdict
		if verdict.IsAgainst() {
			blocked[i] = new(*seen)
		}
		if verdict == resize.Unknown {
			for _, r := range snapshot.Resizables() {
				mayBeFree[r.Name()] += max(asked.Footprint(r.Request())-seen.Counted(r.Name()), 0)
			}
		}
		if !verdict.IsAgainst() || verdict == resize.Error {
			takeRoom(seen, asked)
		}
	}
	isRoomShared := false
	for i, pod := range pods {
		if blocked[i] == nil {
			continue
		}
		seen, preview := snap.Pod(pod.PodRef), &previews[i]
		*seen = *blocked[i]
		preview.Advice = pod.advise(snap, pod.asked(seen), preview.Judgement, mayBeFree)
		if preview.Advice == nil {
			continue
		}
		if isRoomShared {
			preview.Assumptions = append(preview.Assumptions, "Pods on one node share its room, so the advice for one leaves out what the commands for the others take.")
		}
		if preview.Advice.Patch != "" {
			takeRoom(seen, resize.Patched(seen, preview.Advice.Sizes))
			isRoomShared = true
		}
	}
	return previews
}

// doubtOfExporter says in a phrase why what an exporter has of a pod, which may be nothing, cannot be relied on.
func doubtOfExporter(snap *snapshot.Snapshot, seen *snapshot.Pod, pod *Pod) string {
	switch {
	case !snap.KnowsPodStatus():
		return "its node's exporter cannot see the pods' status"
	case seen == nil, seen.Status == nil, seen.Requests == nil, !sizes.Desired(seen).Equal(sizes.Desired(&pod.Pod)):
		return "its node's exporter has not seen the pod as it is now. Try again in a moment"
	default:
		return ""
	}
}

// takeRoom counts a pod as the kubelet would once it has admitted a resize: a lower request frees nothing at first.
func takeRoom(pod *snapshot.Pod, asked sizes.Spec) {
	millicores := max(asked.Footprint(snapshot.CPURequest), pod.Counted(snapshot.ResourceCPU))
	bytes := max(asked.Footprint(snapshot.MemoryRequest), pod.Counted(snapshot.ResourceMemory))
	pod.Requests = new(*pod.Requests)
	pod.Requests.Counted = withRequests(pod.Requests.Counted, millicores, bytes)
	pod.Resize = nil
}

// Alone judges a pod whose node cannot be seen, for the reason that a phrase gives.
func Alone(pod *Pod, because string) clusterreport.PodPreview {
	preview := pod.judge(&snapshot.Snapshot{State: &snapshot.State{}}, pod.asked(&pod.Pod), nil)
	if preview.Verdict == resize.Unknown && !pod.dryRun.HasFailed {
		preview.Reason = because
	}
	if preview.Verdict == resize.Unknown {
		preview.NotJudged = append(preview.NotJudged, "Without an exporter, these cannot be judged: the room on the node, the kubelet's policies, and the memory and CPU in use.")
	}
	return preview
}

// asked takes the pod as its exporter has it, or else as the API server does.
func (p *Pod) asked(seen *snapshot.Pod) sizes.Spec {
	return resize.Patched(seen, slices.Concat(p.Patch, p.admitted))
}

func (p *Pod) judge(snap *snapshot.Snapshot, asked sizes.Spec, mayBeFree map[string]int64) clusterreport.PodPreview {
	answer := cmp.Or(p.dryRun.Answer, clusterreport.APIServerNotAsked)
	preview := clusterreport.PodPreview{Pod: p.PodRef, Node: p.Node, APIServer: answer, Changes: resize.Changes(asked)}
	if answer == clusterreport.APIServerRefused {
		preview.Judgement = resize.Refusing(p.dryRun.Cause, p.dryRun.Reason)
		return preview
	}
	question := resize.Question{Asked: asked, Usage: snap.Usage, Placement: p.placement, MayBeFree: mayBeFree}
	question.IsAccepted = answer == clusterreport.APIServerAccepted
	preview.Judgement = resize.Judge(snap.State, question)
	for _, size := range p.Patch {
		if size.Container != "" && p.Container(size.Container) == nil {
			preview.Doubt("the init container " + words.Name(size.Container) + " has finished, and a resize of such a one is not judged")
		}
	}
	if p.dryRun.HasFailed {
		preview.Doubt(p.dryRun.Reason)
	} else if answer == clusterreport.APIServerNotAsked && preview.Verdict != resize.Refused {
		preview.NotJudged = append(preview.NotJudged, "The API server was not asked, since "+p.dryRun.Reason+". A quota, a LimitRange or a webhook may refuse this.")
	}
	if preview.IsSafe() && len(preview.Changes) > 0 {
		preview.Patch = words.PatchCommand(p.PodRef, p.Patch, snap.KubeletVersion)
	}
	return preview
}
