package snapshot

import "strings"

// IsAboutRoom is false for a rejection that has nothing to do with resources, as under disk pressure.
func (r Rejection) IsAboutRoom() bool {
	switch {
	case strings.HasPrefix(r.Reason, "OutOf"), strings.HasSuffix(r.Reason, "TopologyAffinityError"), r.IsAboutWholeCores():
		return true
	default:
		return r.Reason == "UnexpectedAdmissionError" || r.Reason == "EmptyPodSharedPoolError"
	}
}

// IsAboutWholeCores reports whether the CPU manager's option full-pcpus-only refused the pod.
func (r Rejection) IsAboutWholeCores() bool { return r.Reason == "SMTAlignmentError" }
