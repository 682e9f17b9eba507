package join

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// addKeptByInit finds what an admitted pod has beyond what the kubelet lists. The managers keep whatever an init
// container got, and no later container took over, until the pod ends. The CPU manager's state may be nil.
func addKeptByInit(pods []snapshot.Pod, live []polldata.LivePod, manager *snapshot.CheckpointContents) {
	for i := range pods {
		pod := &pods[i]
		if pod.Status == nil || pod.Requests == nil || live[i].Holders == nil {
			continue
		}
		if entry := polldata.Entry(manager, pod.NodeUID); entry != nil {
			addKeptCPUs(pod, entry)
		}
		for _, request := range pod.Requests.Desired {
			if snapshot.IsDevice(request.Resource) {
				addKeptDevices(pod, request)
			}
		}
	}
}

func addKeptCPUs(pod *snapshot.Pod, entry *snapshot.CheckpointEntry) {
	named := pod.CPUs
	for _, assigned := range entry.Containers {
		isLasting := func(container snapshot.Container) bool { return container.Name == assigned.Name && !container.Init }
		if assigned.CPUs.IsSubsetOf(named) || slices.ContainsFunc(pod.Containers, isLasting) {
			continue
		}
		kept := assigned.CPUs.Without(named)
		named = named.With(kept)
		pod.KeptByInit = append(pod.KeptByInit, snapshot.KeptResource{Container: assigned.Name, Resource: snapshot.ResourceCPU, Count: int64(kept.Size()), CPUs: kept})
	}
}

// addKeptDevices goes by the pod's total, which is the larger of what its init containers and its others ask for.
func addKeptDevices(pod *snapshot.Pod, total snapshot.Quantity) {
	for i := range pod.Containers {
		if !pod.Containers[i].Init {
			total.Amount -= snapshot.Quantities(pod.Containers[i].OtherRequests).Of(total.Resource)
		}
	}
	if total.Amount > 0 {
		pod.KeptByInit = append(pod.KeptByInit, snapshot.KeptResource{Resource: total.Resource, Count: total.Amount})
	}
}
