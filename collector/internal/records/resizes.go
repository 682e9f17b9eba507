package records

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Resizes is each pod's size, and its open resize.
type Resizes struct {
	Pods []SizedPod `json:"pods,omitzero"`
}

// SizedPod is a pod as it was last seen.
type SizedPod struct {
	Pod     snapshot.PodRef `json:"pod"`
	NodeUID string          `json:"nodeUid"`
	Parts   []Part          `json:"parts,omitzero"`
	// LastAskedAt is the API server's time for the last request that was taken for a resize.
	LastAskedAt time.Time `json:"lastAskedAt,omitzero"`
	// UnseenSince is set if the pod source was down.
	UnseenSince time.Time `json:"unseenSince,omitzero"`
}

// Part is a container, a volume or, with neither named, a pod as a whole.
type Part struct {
	Container string `json:"container,omitzero"`
	Volume    string `json:"volume,omitzero"`
	// Sizes has only the desired size, and Running is not set, unless a resize is open.
	Sizes   snapshot.Sizes `json:"sizes"`
	Running bool           `json:"running,omitzero"`
}
