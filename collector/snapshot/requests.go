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
