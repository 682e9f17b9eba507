package snapshot

// EvictedPods returns the pods that a finding says were evicted after a resize. The node no longer has them, so each
// has only what its finding kept.
func (s *State) EvictedPods() (pods []Pod) {
	for _, finding := range s.Findings {
		if finding.Kind == KindEvictedAfterResize && finding.Pod != nil {
			pods = append(pods, Pod{PodRef: *finding.Pod, Status: &PodStatus{Phase: "Failed", Workload: finding.Workload}, Containers: []Container{}})
		}
	}
	return pods
}
