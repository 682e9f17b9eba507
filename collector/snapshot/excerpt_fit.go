package snapshot

// copyRoom copies what is free, and what each pod takes.
func (s *State) copyRoom(into *State) {
	into.Config, into.NodeSpec = s.Config, s.NodeSpec
	into.CPUs, into.NUMA, into.FreeCores, into.NodeAllocatable = s.CPUs, s.NUMA, s.FreeCores, s.NodeAllocatable
	if s.Allocatable != nil {
		into.Allocatable = &Holding{CPUs: s.Allocatable.CPUs, Memory: s.Allocatable.Memory}
	}
	// One rejection for each reason says all that they tell of the kubelet's policies.
	reasons := map[string]bool{}
	for i := range s.Rejected {
		if status := s.Rejected[i].Status; !reasons[status.Rejection.Reason] {
			reasons[status.Rejection.Reason] = true
			into.Rejected = append(into.Rejected, Pod{PodRef: s.Rejected[i].PodRef, Status: status})
		}
	}
	for i := range s.Pods {
		whole := &s.Pods[i]
		pod := Pod{PodRef: whole.PodRef, CPUs: whole.CPUs, Memory: whole.Memory, KeptByInit: whole.KeptByInit}
		if whole.Status != nil && whole.Requests != nil {
			pod.Status = &PodStatus{Phase: whole.Status.Phase, StartedAt: whole.Status.StartedAt, Workload: whole.Status.Workload, Priority: whole.Status.Priority}
			pod.Requests = &Requests{Counted: whole.Requests.Counted}
		}
		for _, c := range whole.Containers {
			if c.Holding.Devices != nil {
				pod.Containers = append(pod.Containers, Container{Name: c.Name, Holding: Holding{Devices: c.Holding.Devices}, Unavailable: c.Unavailable})
			}
		}
		into.Pods = append(into.Pods, pod)
	}
}
