package snapshot

import (
	"slices"
	"time"
)

// IsUp reports whether a source's last read succeeded. One that is not configured is not up.
func (s *Snapshot) IsUp(name SourceName) bool { return FindSource(s.Sources, name).Up }

// KnowsHolders reports whether the pods' holdings are current, so that no holding means that nothing is held.
func (s *Snapshot) KnowsHolders() bool { return s.IsUp(SourcePodResources) }

// KnowsOffer reports whether Allocatable is current.
func (s *Snapshot) KnowsOffer() bool { return s.Allocatable != nil && s.IsUp(SourceAllocatable) }

// KnowsFree reports whether the free figures of the NUMA accounts are current. While a source is down they are its last.
func (s *Snapshot) KnowsFree() bool { return s.KnowsHolders() && s.KnowsOffer() }

// KnowsPods reports whether the list of pods is current.
func (s *Snapshot) KnowsPods() bool { return s.KnowsHolders() || s.IsUp(SourcePods) }

// KnowsPodStatus reports whether the pods' status is current, and with it their resizes, requests and rejections.
func (s *Snapshot) KnowsPodStatus() bool { return s.HasPodStatus && s.IsUp(SourcePods) }

// PinsNoCPU reports whether it is known that the kubelet hands out no exclusive CPU, and that no pod has one.
func (s *Snapshot) PinsNoCPU() bool {
	return s.KnowsFree() && s.Allocatable.CPUs.IsEmpty() && !slices.ContainsFunc(s.Pods, func(pod Pod) bool { return !pod.CPUs.IsEmpty() })
}

// UnseenResize returns when the pod's last resize was asked for, if that one is neither open nor among the recent ones.
func (s *State) UnseenResize(pod *Pod) (askedAt time.Time, unseen bool) {
	if pod.Status == nil || pod.Status.ResizeAskedAt.IsZero() || pod.Resize != nil {
		return time.Time{}, false
	}
	return pod.Status.ResizeAskedAt, !slices.ContainsFunc(s.RecentResizes, func(resize ClosedResize) bool { return resize.Pod == pod.PodRef })
}

// WasKilledSoonAfter reports whether the container's last OOM kill came within an hour after a time.
func (c *Container) WasKilledSoonAfter(at time.Time) bool {
	return c.LastOOMKill.After(at) && c.LastOOMKill.Sub(at) <= time.Hour
}
