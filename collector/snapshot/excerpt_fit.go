package snapshot

import "slices"

// copyRoom copies what is free, what each pod takes, and whatever else decides admission.
func (s *State) copyRoom(into *State) {
	into.Config, into.NodeSpec, into.KubeletVersion = s.Config, s.NodeSpec, s.KubeletVersion
	into.NodeAllocatable, into.NodeCapacity = s.NodeAllocatable, s.NodeCapacity
	into.CPUs, into.SharedPool, into.NUMA, into.FreeCores, into.MemoryGroups = s.CPUs, s.SharedPool, s.NUMA, s.FreeCores, s.MemoryGroups
	into.Resliced = s.Resliced
	if s.Allocatable != nil {
		into.Allocatable = &Holding{CPUs: s.Allocatable.CPUs, Memory: s.Allocatable.Memory}
	}
	for _, pool := range s.DRAPools {
		into.DRAPools = append(into.DRAPools, DRAPool{Driver: pool.Driver, Name: pool.Name, Published: pool.Published})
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
		into.Pods = append(into.Pods, s.Pods[i].roomTaken())
	}
}

func (p *Pod) roomTaken() Pod {
	pod := Pod{PodRef: p.PodRef, CPUs: p.CPUs, Memory: p.Memory, KeptByInit: p.KeptByInit}
	if status := p.Status; status != nil && p.Requests != nil {
		pod.Status = &PodStatus{
			Phase: status.Phase, StartedAt: status.StartedAt, Deleting: status.Deleting, HasClaims: status.HasClaims, QOSClass: status.QOSClass,
			Workload: status.Workload, Priority: status.Priority,
		}
		pod.Requests = &Requests{Counted: p.Requests.Counted, Overhead: p.Requests.Overhead}
		if !slices.Equal(p.Requests.Desired, p.Requests.Counted) {
			pod.Requests.Desired, pod.Status.Reported = p.Requests.Desired, status.Reported
		}
	}
	for _, c := range p.Containers {
		if held := (Holding{Devices: c.Holding.Devices, DRA: c.Holding.DRA, CPUs: c.Holding.CPUs}); !held.IsZero() {
			pod.Containers = append(pod.Containers, Container{Name: c.Name, Holding: held, Unavailable: c.Unavailable})
		}
	}
	return pod
}
