package snapshot

import "slices"

// Topic names an excerpt of a snapshot, which has what one question needs.
type Topic string

// The topics.
const (
	TopicAll      Topic = ""
	TopicFindings Topic = "findings"
	TopicResizes  Topic = "resizes"
	TopicDevices  Topic = "devices"
	TopicFit      Topic = "fit"
	// TopicPod has one pod. For a rejected one it has all of TopicFit too.
	TopicPod Topic = "pod"
)

// Excerpt returns the sources and whatever else a topic needs, or nil for a topic that is none of those above.
// The pod is TopicPod's, as "namespace/name".
func (s *Snapshot) Excerpt(topic Topic, pod string) *Snapshot {
	state := &State{Pods: []Pod{}, Findings: []Finding{}, HasPodStatus: s.HasPodStatus, Features: s.Features, KubeletVersion: s.KubeletVersion}
	excerpt := &Snapshot{Node: s.Node, TakenAt: s.TakenAt, PollInterval: s.PollInterval, Sources: s.Sources, State: state}
	switch topic {
	case TopicAll:
		return s
	case TopicFindings:
		state.Findings, state.Checkpoints, state.NotSeen = s.Findings, s.Checkpoints, s.NotSeen
	case TopicResizes:
		state.Pods = selectPods(s.Pods, func(pod *Pod) bool { return pod.Resize != nil })
		state.RecentResizes, state.RecentSince = s.RecentResizes, s.RecentSince
	case TopicDevices:
		s.copyDevices(state)
	case TopicFit:
		s.copyRoom(state)
	case TopicPod:
		isWanted := func(other *Pod) bool { return other.String() == pod }
		state.Findings, state.CPUs = s.Findings, s.CPUs
		excerpt.Interference = slices.DeleteFunc(slices.Clone(s.Interference), func(other Interference) bool { return other.Pod.String() != pod })
		state.RecentResizes, state.RecentSince = s.RecentResizesOf(pod), s.RecentSince
		if state.Pods = selectPods(s.Pods, isWanted); len(state.Pods) == 0 {
			s.copyRoom(state)
			state.Rejected = append(selectPods(s.Rejected, isWanted), state.Rejected...)
		}
	default:
		return nil
	}
	return excerpt
}

func selectPods(pods []Pod, keep func(*Pod) bool) []Pod {
	kept := []Pod{}
	for i := range pods {
		if keep(&pods[i]) {
			kept = append(kept, pods[i])
		}
	}
	return kept
}

func (s *State) copyDevices(into *State) {
	into.NUMA, into.DRAPools, into.LostDevices, into.DeviceLocations = s.NUMA, s.DRAPools, s.LostDevices, s.DeviceLocations
	into.HeldElsewhere = s.HeldElsewhere
	into.Resliced = s.Resliced
	into.Conflicts = s.Conflicts
	if s.Allocatable != nil {
		into.Allocatable = &Holding{Devices: s.Allocatable.Devices}
	}
	for i := range s.Pods {
		pod := Pod{PodRef: s.Pods[i].PodRef, KeptByInit: s.Pods[i].KeptByInit}
		for _, c := range s.Pods[i].Containers {
			if c.Holding.Devices != nil || c.Holding.DRA != nil {
				pod.Containers = append(pod.Containers, Container{
					Name: c.Name, Holding: Holding{Devices: c.Holding.Devices, DRA: c.Holding.DRA}, Shares: c.Shares, Unavailable: c.Unavailable, Unhealthy: c.Unhealthy,
				})
			}
		}
		if pod.Containers != nil || pod.KeptByInit != nil {
			into.Pods = append(into.Pods, pod)
		}
	}
}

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
