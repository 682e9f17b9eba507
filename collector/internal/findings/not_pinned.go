package findings

import (
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// NotPinned finds the containers that the static policy should have given CPUs of their own, and has not.
func (n *node) NotPinned() (found []suspect) {
	if n.Listing.Value == nil || (n.State.SharedPool == nil && (n.State.Allocatable == nil || n.State.Allocatable.CPUs.IsEmpty())) {
		return nil
	}
	for i := range n.State.Pods {
		pod := &n.State.Pods[i]
		// A pod with pod-level resources is pinned only behind a gate.
		if pod.Status == nil || pod.Status.QOSClass != "Guaranteed" || pod.Status.Deleting || pod.Sizes.Desired != (snapshot.Size{}) {
			continue
		}
		listedIndex := polldata.IndexHolders(n.Inventory.Pods[i].Holders)
		for j := range pod.Containers {
			container := &pod.Containers[j]
			request := sizes.Allocated(pod, &container.Sizes, snapshot.CPURequest)
			if !container.Running || container.PlacedByPlatform || !request.IsSet() || request%1000 != 0 || !n.isKnownToShare(pod, container, listedIndex.Of(container.Name) >= 0) {
				continue
			}
			found = append(found, suspect{Finding: ofPod(pod, container.Name, snapshot.Finding{
				Kind: snapshot.KindNotPinned, About: []string{snapshot.ResourceCPU}, Title: "has no CPUs of its own",
				Explanation: words.Advise(
					"It is Guaranteed and asks for "+words.Counted(int(request/1000), "whole CPU")+", but runs in the shared pool. "+
						"The CPU manager has lost its entry, or the container started before the policy was static.",
					"Recreate the pod, so that it is admitted again."),
			})})
		}
	}
	return found
}

func (n *node) isKnownToShare(pod *snapshot.Pod, container *snapshot.Container, isListed bool) bool {
	if !container.Holding.CPUs.IsEmpty() {
		return false
	}
	if manager := n.Contents[polldata.CPUFile].Value; manager != nil {
		entry := polldata.Entry(manager, pod.NodeUID)
		return entry == nil || polldata.EntryNamed(entry.Containers, container.Name).CPUs.IsEmpty()
	}
	return isListed // without the state file, no other container can be judged
}
