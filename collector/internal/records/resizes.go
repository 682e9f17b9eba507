package records

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Resizes is each pod's size and open resize, and each workload's counts.
type Resizes struct {
	// FromCheckpoints is set where no source gave pod status. The sizes are then the allocated ones.
	FromCheckpoints bool                       `json:"fromCheckpoints,omitzero"`
	Pods            []SizedPod                 `json:"pods,omitzero"`
	Workloads       []snapshot.WorkloadResizes `json:"workloads,omitzero"`
}

// SizedPod is a pod as it was last seen.
type SizedPod struct {
	Pod     snapshot.PodRef `json:"pod"`
	NodeUID string          `json:"nodeUid"`
	// Settled is the size that it had before any open resize.
	Settled []PartSize `json:"settled"`
	// LastAskedAt is the API server's time for the last request that was taken for a resize.
	LastAskedAt time.Time `json:"lastAskedAt,omitzero"`
	// UnseenSince is set if the pod's source was down.
	UnseenSince time.Time   `json:"unseenSince,omitzero"`
	Open        *OpenResize `json:"open,omitzero"`
}

// PartSize is the size of a container, a volume or, with neither named, a pod as a whole.
type PartSize struct {
	Container string        `json:"container,omitzero"`
	Volume    string        `json:"volume,omitzero"`
	Size      snapshot.Size `json:"size"`
}

// OpenResize is a resize that has not ended.
type OpenResize struct {
	Progress
	Workload snapshot.Workload `json:"workload,omitzero"`
	AskedBy  string            `json:"askedBy,omitzero"`
	AskedAt  time.Time         `json:"askedAt,omitzero"`
	Parts    []PartStages      `json:"parts"`
	States   []HeldState       `json:"states,omitzero"`
}

// Progress is how far an open resize has come.
type Progress struct {
	Start   time.Time        `json:"start"`
	Undated bool             `json:"undated,omitzero"`
	Trace   snapshot.SpanRef `json:"trace"`
	// FoundAtStart means that the settled size is what was in force then, which the status rounds.
	FoundAtStart bool                  `json:"foundAtStart,omitzero"`
	Changes      []snapshot.SizeChange `json:"changes,omitzero"`
	SpecChanges  []time.Time           `json:"specChanges,omitzero"`
	// WasStuck is set for good once it has been open for too long.
	WasStuck bool `json:"stuck,omitzero"`
	// ReachedAt is when the status first showed the desired size with nothing pending, and zero while it does not.
	// The checkpoints can be ahead of late pod events, so it may be set while AgreedAt is not.
	ReachedAt time.Time `json:"reachedAt,omitzero"`
	// AgreedAt is when the stages began to agree, and zero while they do not.
	AgreedAt time.Time `json:"agreedAt,omitzero"`
	// Restarted names the containers that it has restarted so far.
	Restarted []string `json:"restarted,omitzero"`
	// Ending is what is known so far.
	Ending snapshot.Ending `json:"ending,omitzero"`
}

// PartStages is the size of a part at each stage.
type PartStages struct {
	Container string         `json:"container,omitzero"`
	Volume    string         `json:"volume,omitzero"`
	Sizes     snapshot.Sizes `json:"sizes"`
	Running   bool           `json:"running,omitzero"`
}

// HeldState is a state of an open resize. The kubelet's message is left out, since its figures move with each attempt.
type HeldState struct {
	State snapshot.StateName `json:"state"`
	Cause snapshot.Cause     `json:"cause,omitzero"`
	Since time.Time          `json:"since"`
	// SawAllocationGap means that the allocated size was seen to differ from the desired one.
	SawAllocationGap bool `json:"sawAllocationGap,omitzero"`
}
