package snapshot

import "time"

// Ending is what is known of how a resize ended, besides its outcome.
type Ending struct {
	// EndedBy is set for an Abandoned resize, unless its pod went while nobody was watching.
	EndedBy EndedBy `json:"endedBy,omitempty"`
	// BlockedBy is the last state in which the kubelet refused the resize or failed at it, if there was one.
	BlockedBy Blockage `json:"blockedBy,omitzero"`
	// Preempted has the first 64 pods of lower priority that the scheduler preempted on the node while the resize was
	// deferred. Their conditions name no cause, so it may have been another pod.
	Preempted []PodRef `json:"preempted,omitempty"`
	// EndUnseen means that it ended while nobody was watching, so that its end is only when that was noticed.
	EndUnseen bool `json:"endUnseen,omitempty"`
}

// EndedBy is what became of the pod of an Abandoned resize.
type EndedBy string

// The ends of a pod.
const (
	PodEvicted   EndedBy = "evicted"
	PodPreempted EndedBy = "preempted"
	PodDeleted   EndedBy = "deleted"
	PodFinished  EndedBy = "finished"
)

// Blockage is a state in which a resize was blocked.
type Blockage struct {
	State StateName `json:"state"`
	Cause Cause     `json:"cause,omitempty"`
}

// Disruption says that a pod is being evicted or preempted, or was.
type Disruption struct {
	// Kind is PodEvicted or PodPreempted.
	Kind EndedBy `json:"kind"`
	// ByScheduler tells the scheduler's preemption from the kubelet's, which is for a critical pod.
	ByScheduler bool `json:"byScheduler,omitempty"`
	// At is zero where the pod's status does not say.
	At time.Time `json:"at,omitzero"`
}

// WorkloadResizes counts the closed resizes of one workload's pods on the node. Pods that nothing controls are counted
// by namespace. The counts begin with a first resize, last through restarts of the exporter, and go a day after the last.
type WorkloadResizes struct {
	Namespace string   `json:"namespace"`
	Workload  Workload `json:"workload,omitzero"`
	// LastAt is when one last closed or, before that, when the first was seen.
	LastAt time.Time `json:"lastAt"`
	Closed uint64    `json:"closed"`
	// InPlace are those that completed with no restart and no preemption, and Harmful those of them that did harm later.
	InPlace uint64 `json:"inPlace"`
	Harmful uint64 `json:"harmful"`
	// These count the resizes that restarted a container, ended with their pod evicted, or had others preempted.
	Restarted uint64 `json:"restarted"`
	Evicted   uint64 `json:"evicted"`
	Preempted uint64 `json:"preempted"`
}
