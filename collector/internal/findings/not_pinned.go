package findings

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

func pinningIsCurrent(n *node) bool {
	return n.Listing.Fresh && n.Pods.Fresh && !n.Contents[polldata.CPUFile].IsStale()
}

// findNotPinned finds the containers that the static policy should have given CPUs of their own, and has not.
func findNotPinned(n *node, suspect suspectFunc) (found []snapshot.Finding) {
	if n.State.SharedPool == nil && (n.State.Allocatable == nil || n.State.Allocatable.CPUs.IsEmpty()) {
		return nil
	}
	for i := range n.State.Pods {
		pod := &n.State.Pods[i]
		// A pod with pod-level resources is pinned only behind a gate.
		if pod.Status == nil || pod.Status.QOSClass != "Guaranteed" || pod.Status.Deleting || pod.Sizes.Desired != (snapshot.Size{}) {
			continue
		}
		for j := range pod.Containers {
			container := &pod.Containers[j]
			request := container.Sizes.Allocated[snapshot.CPURequest].Or(settledOnly(pod, container.Sizes.Desired[snapshot.CPURequest]))
			if !container.Running || container.PlacedByPlatform || !request.IsSet() || request%1000 != 0 || !isKnownToShare(n, pod, container) {
				continue
			}
			found = append(found, suspected(suspect, key{pod.NodeUID, container.Name}, ofPod(pod, container.Name, snapshot.Finding{
				Kind: snapshot.KindNotPinned, Severity: snapshot.Warning, About: []string{snapshot.ResourceCPU}, Title: "has no CPUs of its own",
				Explanation: words.Advise(
					"It is Guaranteed and asks for "+words.Counted(int(request/1000), "whole CPU")+", but runs in the shared pool. "+
						"The CPU manager has lost its entry, or the container started before the policy was static.",
					"Recreate the pod, so that it is admitted again."),
			}))...)
		}
	}
	return found
}

func isKnownToShare(n *node, pod *snapshot.Pod, container *snapshot.Container) bool {
	if !container.Holding.CPUs.IsEmpty() {
		return false
	}
	if manager := n.Contents[polldata.CPUFile].Value; manager != nil {
		entry := polldata.Entry(manager, pod.NodeUID)
		return entry == nil || polldata.EntryNamed(entry.Containers, container.Name).CPUs.IsEmpty()
	}
	// Without the state file, only a container that the kubelet lists can be judged.
	return slices.ContainsFunc(n.Inventory.Pods, func(live polldata.LivePod) bool {
		return live.PodRef == pod.PodRef && slices.ContainsFunc(live.Holders, func(holder polldata.Holder) bool { return holder.Name == container.Name })
	})
}
