package prometheus

import (
	"maps"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// workloadResizeFamilies returns the counts that outlast a pod, and the exporter.
func workloadResizeFamilies() []family {
	labels := func(more ...string) []string {
		return append([]string{"namespace", "workload_type", "workload"}, more...)
	}
	counter := func(name, help string, count func(snapshot.WorkloadResizes) uint64) family {
		return family{
			name: name, labels: labels(), counter: true, help: help,
			isSame: haveSameCounts(count),
			collect: func(snap *snapshot.Snapshot, s *series) {
				for _, counts := range snap.WorkloadResizes {
					s.add(float64(count(counts)), counts.Namespace, counts.Workload.Type, counts.Workload.Name)
				}
			},
		}
	}
	return []family{
		counter("workload_resizes_total", "The resizes of a workload's pods that have ended.",
			func(counts snapshot.WorkloadResizes) uint64 { return counts.Closed }),
		counter("workload_resizes_in_place_total", "Those that completed, and neither restarted a container nor had a pod preempted.",
			func(counts snapshot.WorkloadResizes) uint64 { return counts.InPlace }),
		counter("workload_resizes_harmful_total", "Those that completed in place, and then did harm.",
			func(counts snapshot.WorkloadResizes) uint64 { return counts.Harmful }),
		{
			name: "resize_disruptions_total", labels: labels("kind"), counter: true,
			help: "The resizes that restarted a container, ended with their pod evicted, or waited while the scheduler preempted others.",
			isSame: haveSameCounts(func(counts snapshot.WorkloadResizes) [3]uint64 {
				return [3]uint64{counts.Evicted, counts.Preempted, counts.Restarted}
			}),
			collect: func(snap *snapshot.Snapshot, s *series) {
				for _, counts := range snap.WorkloadResizes {
					s.add(float64(counts.Evicted), counts.Namespace, counts.Workload.Type, counts.Workload.Name, "evicted")
					s.add(float64(counts.Preempted), counts.Namespace, counts.Workload.Type, counts.Workload.Name, "preempted")
					s.add(float64(counts.Restarted), counts.Namespace, counts.Workload.Type, counts.Workload.Name, "restarted")
				}
			},
		},
	}
}

func haveSameCounts[T comparable](count func(snapshot.WorkloadResizes) T) func(a, b *snapshot.Snapshot) bool {
	return func(a, b *snapshot.Snapshot) bool {
		return slices.EqualFunc(a.WorkloadResizes, b.WorkloadResizes, func(a, b snapshot.WorkloadResizes) bool {
			return a.Namespace == b.Namespace && a.Workload == b.Workload && count(a) == count(b)
		})
	}
}

// resizeFamilies returns the open resizes, and what is remembered of the closed ones.
func resizeFamilies() []family {
	perState := func(collect func(*snapshot.ResizeState, *series)) func(*snapshot.Snapshot, *series) {
		return perPod(func(pod *snapshot.Pod, s *series) {
			for i := 0; pod.Resize != nil && i < len(pod.Resize.States); i++ {
				collect(&pod.Resize.States[i], s)
			}
		})
	}
	previous := func(kind string, isLimit bool) family {
		return family{
			name: "container_previous_" + kind, labels: containerLabels("resource", "unit"),
			help: "For an hour, the CPU and memory " + kind + " that a container's last resize changed, as they were before.",
			ofPods: perContainer(func(container *snapshot.Container, s *series) {
				for _, field := range snapshot.Fields() {
					if field.IsLimit() == isLimit && container.Previous[field].IsSet() {
						s.addAmount(field.Resource(), int64(container.Previous[field]))
					}
				}
			}),
		}
	}
	ofPods := []family{previous("requests", false), previous("limits", true), {
		name: "pod_resizes_total", labels: podLabels("outcome"), counter: true,
		help: "A pod's resizes that have ended.",
		ofPods: perPod(func(pod *snapshot.Pod, s *series) {
			for _, outcome := range slices.Sorted(maps.Keys(pod.ResizeCounts)) {
				s.add(float64(pod.ResizeCounts[outcome]), string(outcome))
			}
		}),
	}, {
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
	return append(ofPods, workloadResizeFamilies()...)
}
