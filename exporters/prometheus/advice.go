package prometheus

import (
	"github.com/podresources/podresources-exporter/collector/kubelet/room"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// adviceFamilies returns whose pods these are, and how much room there is.
func adviceFamilies(onlyResizing bool) []family {
	ofNode := func(name, help string, figure func(state *snapshot.State, resource string) (int64, bool)) family {
		return family{name: name, help: help, labels: []string{"resource", "unit"}, collect: func(snap *snapshot.Snapshot, s *series) {
			for _, resource := range [...]string{snapshot.ResourceCPU, snapshot.ResourceMemory} {
				if amount, known := figure(snap.State, resource); known && snap.NodeAllocatable.Of(resource) > 0 {
					s.addAmount(resource, amount)
				}
			}
		}}
	}
	return []family{
		ofNode("node_requests_allocatable", "The CPU and memory that the node's pods may request in all.", func(state *snapshot.State, resource string) (int64, bool) {
			return state.NodeAllocatable.Of(resource), true
		}),
		ofNode("node_requests_free", "The CPU and memory that no admitted pod has requested.", func(state *snapshot.State, resource string) (int64, bool) {
			return room.Of(state).Free(resource)
		}),
		ofNode("node_requests_pending", "The CPU and memory that deferred resizes ask beyond their allocations. The scheduler counts it as taken.", func(state *snapshot.State, resource string) (int64, bool) {
			return room.Of(state).Pending(resource)
		}),
		ownerFamily(onlyResizing, family{
			name: "pod_workload_info", labels: podLabels("workload_type", "workload"),
			help: "The workload that controls a pod.",
		}, func(pod *snapshot.Pod, s *series) {
			if workload := pod.Status.WorkloadOrZero(); workload.Type != "" {
				s.add(1, workload.Type, workload.Name)
			}
		}),
		ownerFamily(onlyResizing, family{
			name: "pod_resize_requester_info", labels: podLabels("manager"),
			help: "The field manager that last asked to resize a pod.",
		}, func(pod *snapshot.Pod, s *series) {
			if pod.Status != nil && pod.Status.ResizeAskedBy != "" {
				s.add(1, pod.Status.ResizeAskedBy)
			}
		}),
		{
			name: "pod_resize_headroom", labels: podLabels("resource", "unit"),
			help: "The largest total request that the kubelet would admit now for a pod whose resize is short of this resource.",
			ofPods: perPod(func(pod *snapshot.Pod, s *series) {
				for i := 0; pod.Resize != nil && pod.Resize.Advice != nil && i < len(pod.Resize.Advice.Headroom); i++ {
					s.addAmount(pod.Resize.Advice.Headroom[i].Resource, pod.Resize.Advice.Headroom[i].Amount)
				}
			}),
		},
	}
}

// ownerFamily has a series for each pod or, in the resizing mode, for each with a resize, a holding or a finding.
func ownerFamily(onlyResizing bool, f family, collect func(*snapshot.Pod, *series)) family {
	if !onlyResizing {
		f.ofPods = perPod(collect)
		return f
	}
	f.collect = func(snap *snapshot.Snapshot, s *series) {
		perPod(func(pod *snapshot.Pod, s *series) {
			if snap.IsNotable(pod) {
				collect(pod, s)
			}
		})(snap, s)
	}
	return f
}
