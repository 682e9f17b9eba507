package snapshot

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
	// Sidecar is set for one of the spec's init containers.
	Sidecar bool `json:"sidecar,omitempty"`
	Size    Size `json:"size"`
}
