package snapshot

// Quantities is sorted by resource.
type Quantities []Quantity

// Of returns the amount of a resource, which is 0 where it is not listed.
func (q Quantities) Of(resource string) int64 {
	for _, quantity := range q {
		if quantity.Resource == resource {
			return quantity.Amount
		}
	}
	return 0
}

// Requests is a pod's total requests as the kubelet counts them, with init containers, sidecars and overhead.
type Requests struct {
	Desired Quantities `json:"desired"`
	// Counted is what stands against the node: the allocated requests, or those in force while they are higher.
	Counted Quantities `json:"counted"`
	// Overhead is the RuntimeClass's part of both.
	Overhead Quantities `json:"overhead,omitempty"`
	// FinishedInit stands for the init containers that Pod.Containers has dropped, which still count.
	FinishedInit []FinishedInit `json:"-"`
}

// FinishedInit is the finished init containers that stand between two sidecars in a spec, taken together.
type FinishedInit struct {
	SidecarsBefore int
	// Largest has the most that one of them has of each field.
	Largest Size
	// Guaranteed is set if each of them would let a pod be of that class.
	Guaranteed bool
}

// IsGuaranteed reports whether a size has limits of CPU and memory, and requests that equal them.
func (s Size) IsGuaranteed() bool {
	return s[CPULimit].IsSet() && s[CPULimit] == s[CPURequest] && s[MemoryLimit].IsSet() && s[MemoryLimit] == s[MemoryRequest]
}

// Requested returns what the admitted pods have of a resource. It is unknown while some pod has no status.
func (s *State) Requested(resource string) (total int64, known bool) {
	for i := range s.Pods {
		pod := &s.Pods[i]
		if pod.Requests == nil || pod.Status == nil {
			return 0, false
		}
		if !pod.Status.StartedAt.IsZero() {
			total += pod.Requests.Counted.Of(resource)
		}
	}
	return total, s.HasPodStatus
}

// Pending returns what deferred resizes ask of a resource beyond what their pods have. The scheduler counts it as
// taken. It is known when Requested is.
func (s *State) Pending(resource string) (total int64, known bool) {
	if _, known = s.Requested(resource); !known {
		return 0, false
	}
	for i := range s.Pods {
		if pod := &s.Pods[i]; pod.Resize.State(Deferred) != nil {
			total += max(pod.Requests.Desired.Of(resource)-pod.Counted(resource), 0)
		}
	}
	return total, true
}

// State returns one of the states of a resize, or nil if it is not in that state. The resize may be nil.
func (r *Resize) State(name StateName) *ResizeState {
	for i := 0; r != nil && i < len(r.States); i++ {
		if r.States[i].Name == name {
			return &r.States[i]
		}
	}
	return nil
}

// AdmittedBut returns the admitted pods but one, which may be nil.
func (s *State) AdmittedBut(but *Pod) (pods []*Pod) {
	for i := range s.Pods {
		if pod := &s.Pods[i]; pod != but && (pod.Status == nil || !pod.Status.StartedAt.IsZero()) {
			pods = append(pods, pod)
		}
	}
	return pods
}

// Counted returns what stands against the node of one of the pod's requests, or 0 without pod status.
func (p *Pod) Counted(resource string) int64 {
	if p.Requests == nil {
		return 0
	}
	return p.Requests.Counted.Of(resource)
}
