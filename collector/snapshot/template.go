package snapshot

// TemplateAdvice is the change to a workload's pod template that gives its next pods the memory that one has now.
type TemplateAdvice struct {
	Workload Workload      `json:"workload"`
	Sizes    []AdvisedSize `json:"sizes"`
}

// WasResizedByHand reports whether a pod's size has been changed in place, and last by another than the Vertical Pod
// Autoscaler, which also sizes its replacement.
func (s *State) WasResizedByHand(pod *Pod) bool {
	if pod.Status == nil || pod.Status.IsResizedByVPA() {
		return false
	}
	hasEndedUnchanged := false
	for i := range s.RecentResizes {
		if resize := &s.RecentResizes[i]; resize.Pod == pod.PodRef {
			if resize.Outcome == Completed {
				return true
			}
			hasEndedUnchanged = true
		}
	}
	// What the pod tells of may be a resize that was taken back, or one from before the history begins.
	knowsAll := hasEndedUnchanged && s.RecentSince.Before(pod.Status.StartedAt)
	return !pod.Status.ResizeAskedAt.IsZero() && !knowsAll
}
