package snapshot

import "slices"

// IsNotable reports whether a pod has a resize, a holding or a confirmed finding.
func (s *State) IsNotable(pod *Pod) bool {
	isAboutPod := func(finding Finding) bool { return finding.Confirmed && finding.Concerns(pod.PodRef) }
	return pod.Resize != nil || pod.holdsAnything() || slices.ContainsFunc(s.Findings, isAboutPod)
}

func (p *Pod) holdsAnything() bool {
	holds := func(container Container) bool { return !container.Holding.IsZero() || !container.KernelCPUs.IsEmpty() }
	return !p.CPUs.IsEmpty() || p.Memory != nil || p.KeptByInit != nil || slices.ContainsFunc(p.Containers, holds)
}
