package collector

import (
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// focusOf says which cgroups the next poll must read.
func focusOf(state *snapshot.State) polldata.Focus {
	focus := polldata.Focus{InDoubt: map[string]bool{}, PinnedMemory: map[string]bool{}}
	for i := range state.Pods {
		pod := &state.Pods[i]
		inDoubt := pod.Resize != nil || pod.Drift != nil
		for j := range pod.Containers {
			container := &pod.Containers[j]
			if inDoubt = inDoubt || container.Drift != nil; container.Holding.Memory != nil {
				focus.PinnedMemory[container.RuntimeID] = true
			}
		}
		if inDoubt {
			focus.InDoubt[pod.NodeUID] = true
		}
	}
	return focus
}
