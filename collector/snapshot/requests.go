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
	// Overhead is the RuntimeClass's part of both, and FromClaims that of the CPUs and memory that DRA claims bring.
	Overhead   Quantities `json:"overhead,omitempty"`
	FromClaims Quantities `json:"fromClaims,omitempty"`
	// FinishedInit stands for the init containers that Pod.Containers has dropped, which still count.
	FinishedInit []FinishedInit `json:"finishedInit,omitempty"`
}

// FinishedInit is the finished init containers that stand between two sidecars in a spec, taken together.
type FinishedInit struct {
	SidecarsBefore int `json:"sidecarsBefore"`
	// Largest has the most that one of them has of each field.
	Largest Size `json:"largest"`
	// Guaranteed is set if each of them would let a pod be of that class.
	Guaranteed bool `json:"guaranteed"`
}

// Counted returns what stands against the node of one of the pod's requests, or 0 without pod status.
func (p *Pod) Counted(resource string) int64 {
	if p.Requests == nil {
		return 0
	}
	return p.Requests.Counted.Of(resource)
}
