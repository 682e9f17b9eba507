package prometheus

import "github.com/podresources/podresources-exporter/collector/snapshot"

// resizeFamilies returns the open resizes.
func resizeFamilies() []family {
	perState := func(collect func(*snapshot.ResizeState, *series)) func(*snapshot.Snapshot, *series) {
		return perPod(func(pod *snapshot.Pod, s *series) {
			for i := 0; pod.Resize != nil && i < len(pod.Resize.States); i++ {
				collect(&pod.Resize.States[i], s)
			}
		})
	}
	return []family{{
		name: "pod_resize_state", labels: podLabels("state"),
		help:   "A state that a pod's open resize is in.",
		ofPods: perState(func(state *snapshot.ResizeState, s *series) { s.add(1, string(state.Name)) }),
	}, {
		name: "pod_resize_cause_info", labels: podLabels("state", "cause"),
		help: "Why a resize is deferred, infeasible or in error.",
		ofPods: perState(func(state *snapshot.ResizeState, s *series) {
			if state.Cause != "" {
				s.add(1, string(state.Name), string(state.Cause))
			}
		}),
	}, {
		name: "pod_resize_state_since_timestamp_seconds", labels: podLabels("state"),
		help:   "When a resize entered a state that it is still in.",
		ofPods: perState(func(state *snapshot.ResizeState, s *series) { s.add(seconds(state.Since), string(state.Name)) }),
	}, {
		name: "pod_resize_start_timestamp_seconds", labels: podLabels(),
		help: "When a pod's open resize began.",
		ofPods: perPod(func(pod *snapshot.Pod, s *series) {
			if pod.Resize != nil {
				s.add(seconds(pod.Resize.Start))
			}
		}),
	}, {
		name: "pod_resize_shortfall", labels: podLabels("resource", "unit"),
		help: "What the node lacks to admit a deferred resize.",
		ofPods: perState(func(state *snapshot.ResizeState, s *series) {
			if state.Shortfall.Amount > 0 {
				s.addAmount(state.Shortfall.Resource, state.Shortfall.Amount)
			}
		}),
	}}
}
