package snapshot

import (
	"cmp"
	"strings"
	"time"
)

// Rejection is the kubelet's refusal of a pod at admission.
type Rejection struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// At is set for a pod that was refused long after it started, as after a reboot.
	At time.Time `json:"at,omitzero"`
}

// RejectedAt returns when a rejected pod was refused, or zero.
func (s *PodStatus) RejectedAt() time.Time {
	if s == nil || s.Rejection == nil {
		return time.Time{}
	}
	return cmp.Or(s.Rejection.At, s.StartedAt)
}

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
