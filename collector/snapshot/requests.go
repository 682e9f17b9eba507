package snapshot

// ResourcePods counts pods, of which each requests one.
const ResourcePods = "pods"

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

// ResizeAdvice says how a blocked resize could go through.
type ResizeAdvice struct {
	// Headroom has each resource that a deferred resize is short of.
	Headroom []Headroom `json:"headroom,omitempty"`
	// Sizes are the nearest to the desired ones that the kubelet would take now. Patch is a command that asks for them.
	Sizes []AdvisedSize `json:"sizes,omitempty"`
	Patch string        `json:"patch,omitempty"`
	// MustLeave are the fewest pods whose leaving would let the resize through. It is empty where none would do.
	MustLeave []PodRef `json:"mustLeave,omitempty"`
}

// Headroom is the largest total request of one resource that the kubelet would admit for a pod now.
type Headroom struct {
	Quantity
	// TakenBy has the other pods with the largest requests, largest first.
	TakenBy []PodAmount `json:"takenBy,omitempty"`
}

// PodAmount is what one pod has of a resource.
type PodAmount struct {
	Pod    PodRef `json:"pod"`
	Amount int64  `json:"amount"`
}

// AdvisedSize has the fields to change of a container or, with none named, of the pod as a whole.
type AdvisedSize struct {
	Container string `json:"container,omitempty"`
	Size      Size   `json:"size"`
}
