package records

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Aftermath is what is known of the resizes that have closed, and of what they did.
type Aftermath struct {
	// Closed is newest first. It has every resize that was seen to end after ClosedSince.
	Closed      []snapshot.ClosedResize `json:"closed,omitempty"`
	ClosedSince time.Time               `json:"closedSince,omitzero"`
	Pods        []PodAftermath          `json:"pods,omitempty"`
	Evictions   []Eviction              `json:"evictions,omitempty"`
}

// PodAftermath is one pod that was resized, or whose troubles a later resize must not be blamed for.
type PodAftermath struct {
	Pod     snapshot.PodRef `json:"pod"`
	NodeUID string          `json:"nodeUid"`
	// IsWaiting is set while the kubelet holds a resize of the pod back.
	IsWaiting  bool       `json:"isWaiting,omitempty"`
	WasEvicted bool       `json:"wasEvicted,omitempty"`
	Parts      []Troubles `json:"parts,omitempty"`
	Watches    []Watch    `json:"watches,omitempty"`
}

// Troubles is what has happened to a container or, with no name, in the pod's own cgroup.
type Troubles struct {
	Name string `json:"name,omitempty"`
	// Kills are the last few times at which it, or a process in it, was killed at a memory limit. Oldest first.
	Kills []time.Time `json:"kills,omitempty"`
	// KillsAtOwnLimit are those that are known not to have come at its pod's limit, in a pod that has one.
	KillsAtOwnLimit []time.Time `json:"killsAtOwnLimit,omitempty"`
	// KillsAtPodLimit are those that are known to have come at its pod's limit alone.
	KillsAtPodLimit []time.Time `json:"killsAtPodLimit,omitempty"`
	// HasUndatedKill is set where its cgroup had counted a kill before anyone looked.
	HasUndatedKill bool      `json:"hasUndatedKill,omitempty"`
	KillCount      KillCount `json:"killCount,omitzero"`
	// Restarts are the last few times at which it ended for another cause than a kill or its resizePolicy. Oldest first.
	Restarts []time.Time `json:"restarts,omitempty"`
	// RestartCount and LastEnd are how far its status has been read.
	RestartCount int32     `json:"restartCount,omitempty"`
	LastEnd      time.Time `json:"lastEnd,omitzero"`
	// PolicyRestartAt is when a resize was last asked for that restarts it.
	PolicyRestartAt time.Time `json:"policyRestartAt,omitzero"`
	// IsBoosted is set while it has more CPU for its start.
	IsBoosted bool `json:"isBoosted,omitempty"`
	// RuntimeID is the run of the container that read Variables.
	RuntimeID string     `json:"runtimeId,omitempty"`
	Variables []Variable `json:"variables,omitempty"`
}

// KillCount is a cgroup's memory events as they were at its last kill.
type KillCount struct {
	CgroupID     string `json:"cgroupId"`
	Kills        int64  `json:"kills,omitempty"`
	LimitHits    int64  `json:"limitHits,omitempty"`
	OwnLimitHits int64  `json:"ownLimitHits,omitempty"`
}

// Variable is an environment variable that was set from a limit. Its value is never kept.
type Variable struct {
	// AtStart is the size that has that limit, as it was when the container started. It is empty if that is unknown.
	AtStart snapshot.Size `json:"atStart,omitzero"`
	// AwaitsResize is set where the container started during a resize. AtStart is then taken from the end of that.
	AwaitsResize bool `json:"awaitsResize,omitempty"`
	// Limit is the limit now, and SetBy the resize that set it.
	Limit snapshot.Amount `json:"limit,omitempty"`
	SetBy Cause           `json:"setBy,omitzero"`
	// WasBoosted is set where AtStart had more CPU for the start.
	WasBoosted bool `json:"wasBoosted,omitempty"`
}

// Cause is what a completed resize did to one size. It outlasts the resize's place among the closed ones.
type Cause struct {
	Trace   snapshot.SpanRef `json:"trace"`
	End     time.Time        `json:"end"`
	AskedBy string           `json:"askedBy,omitempty"`
	Old     snapshot.Size    `json:"old,omitzero"`
	New     snapshot.Size    `json:"new,omitzero"`
}

// Watch follows one resource of a container, or of a pod as a whole, while that is below its baseline.
type Watch struct {
	Container string `json:"container,omitempty"`
	Resource  string `json:"resource"`
	// Applied is the request and the limit that are known to apply. A raise counts only once the kernel has it.
	Applied snapshot.Size `json:"applied"`
	// Shrinks are oldest first. The baseline is the largest of their old sizes.
	Shrinks []Shrink `json:"shrinks"`
	Harms   []Harm   `json:"harms,omitempty"`
	// HarmedAt is set while harm has frozen the baseline. It moves on by the time in which no exporter looked.
	HarmedAt time.Time `json:"harmedAt,omitzero"`
}

// Shrink is a completed resize that lowered a request or a limit.
type Shrink struct {
	Resize Cause `json:"resize"`
	// From is the earliest time at which the new size can have applied.
	From time.Time `json:"from"`
	// Before is by container.
	Before []Before `json:"before,omitempty"`
}

// Before is how a container did at the old size.
type Before struct {
	Container    string `json:"container,omitempty"`
	WasKilled    bool   `json:"wasKilled,omitempty"`
	HadRestarted bool   `json:"hadRestarted,omitempty"`
	// Throttled is a fraction of its periods, and Waited one of its time. Each is nil if it was not measured.
	Throttled *float64 `json:"throttled,omitempty"`
	Waited    *float64 `json:"waited,omitempty"`
}

// Harm is one that holds now.
type Harm struct {
	Kind      snapshot.FindingKind `json:"kind"`
	Container string               `json:"container,omitempty"`
	// IsOfRequest is set where a lower request did it, and not a lower limit.
	IsOfRequest bool  `json:"isOfRequest,omitempty"`
	Resize      Cause `json:"resize"`
	// First and Last are set for kills and restarts. SeenAt is when Last was seen, and moves on as HarmedAt does.
	First  time.Time `json:"first,omitzero"`
	Last   time.Time `json:"last,omitzero"`
	SeenAt time.Time `json:"seenAt,omitzero"`
	// Fraction and FractionBefore are set for throttling and waiting.
	Fraction       float64 `json:"fraction,omitempty"`
	FractionBefore float64 `json:"fractionBefore,omitempty"`
}

// Eviction is one for memory that the pod's baseline would have spared it.
type Eviction struct {
	Pod       snapshot.PodRef   `json:"pod"`
	Workload  snapshot.Workload `json:"workload,omitzero"`
	Container string            `json:"container,omitempty"`
	Resize    Cause             `json:"resize"`
	// Request and Baseline are memory requests. Use is in bytes, and 0 where the kubelet names another container's.
	Request  snapshot.Amount `json:"request"`
	Baseline snapshot.Amount `json:"baseline"`
	Use      int64           `json:"use,omitempty"`
	At       time.Time       `json:"at"`
	SeenAt   time.Time       `json:"seenAt"`
}
