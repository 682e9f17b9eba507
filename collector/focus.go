package collector

import (
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// focusOf says which cgroups the next poll must read.
func focusOf(state *snapshot.State) polldata.Focus {
	focus := polldata.Focus{Drifting: map[string]bool{}, Resizing: map[string]bool{}}
	for i := range state.Pods {
		pod := &state.Pods[i]
		hasDrift := pod.Drift != nil
		for j := range pod.Containers {
			hasDrift = hasDrift || pod.Containers[j].Drift != nil
		}
		if hasDrift {
			focus.Drifting[pod.NodeUID] = true
		}
		if pod.Resize != nil {
			focus.Resizing[pod.NodeUID] = true
		}
	}
	return focus
}
