package snapshot

import (
	"slices"
	"time"
)

// StateName is a stage of an open resize.
type StateName string

// One of the first three states and one of the last two can hold at once.
const (
	Proposed   StateName = "proposed"
	Deferred   StateName = "deferred"
	Infeasible StateName = "infeasible"
	InProgress StateName = "in_progress"
	Error      StateName = "error"
)

// IsBlocked reports whether the kubelet has refused the resize or failed at it.
func (n StateName) IsBlocked() bool { return n == Deferred || n == Infeasible || n == Error }

// Cause says why a resize is Deferred, Infeasible or in Error. It is empty for the other states.
type Cause string

// The causes.
const (
	CauseCPU                Cause = "cpu"
	CauseMemory             Cause = "memory"
	CauseNodeCapacity       Cause = "node_capacity"
	CauseStaticCPUPolicy    Cause = "static_cpu_policy"
	CauseStaticMemoryPolicy Cause = "static_memory_policy"
	CauseSwap               Cause = "swap"
	CauseUnsupported        Cause = "unsupported"
	CauseMemoryInUse        Cause = "memory_in_use"
	CauseOther              Cause = "other"
	// CauseUnknown is for kubelets before 1.33, which give no message.
	CauseUnknown Cause = "unknown"
)

// Resize is an in-place resize of one pod.
type Resize struct {
	Start time.Time `json:"start"`
	// Undated means that Start is only when the exporter first saw the resize, which may be much older.
	Undated bool `json:"undated,omitempty"`
	// States is empty during the few seconds in which a resize settles.
	States []ResizeState `json:"states,omitempty"`
	// Stuck is set once the resize has been open for longer than the configured time, except while it is about to close.
	Stuck   bool         `json:"stuck,omitempty"`
	Changes []SizeChange `json:"changes,omitempty"`
	// Killed names the containers that are being OOM-killed at a limit which this blocked resize would raise.
	Killed []string `json:"killed,omitempty"`
	// Preempted is as in Ending, so far.
	Preempted []PodRef `json:"preempted,omitempty"`
	// Trace identifies the resize's root span.
	Trace SpanRef `json:"trace"`
	// Advice is set for a resize that lacks room, or whose memory is in use.
	Advice *ResizeAdvice `json:"advice,omitempty"`
}

// FindState returns the first of some states that has one of the names, or nil.
func FindState(states []ResizeState, names ...StateName) *ResizeState {
	for i := range states {
		if slices.Contains(names, states[i].Name) {
			return &states[i]
		}
	}
	return nil
}

// FindBlocked returns the first of some states in which the kubelet has refused a resize or fails at it, or nil.
func FindBlocked(states []ResizeState) *ResizeState {
	return FindState(states, Deferred, Infeasible, Error)
}

// State returns one of the states of a resize, or nil if it is not in that state. The resize may be nil.
func (r *Resize) State(name StateName) *ResizeState {
	if r == nil {
		return nil
	}
	return FindState(r.States, name)
}

// IsBlocked reports whether the kubelet has refused the resize or fails at it. The resize may be nil.
func (r *Resize) IsBlocked() bool { return r != nil && FindBlocked(r.States) != nil }

// IsBeingApplied reports whether the kubelet is changing the pod's cgroups, or failing to. The resize may be nil.
func (r *Resize) IsBeingApplied() bool {
	return r != nil && FindState(r.States, InProgress, Error) != nil
}

// IsFirstSight reports whether a time of the resize says only when the exporter first saw it.
func (r *Resize) IsFirstSight(at time.Time) bool { return r.Undated && at.Equal(r.Start) }

// ResizeState is one state of a resize.
type ResizeState struct {
	Name  StateName `json:"state"`
	Cause Cause     `json:"cause,omitempty"`
	// Message is the kubelet's own, as free text.
	Message string    `json:"message,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	// Shortfall is what the node lacks to admit a Deferred resize.
	Shortfall Quantity `json:"shortfall,omitzero"`
	// Capacity and UsedByOthers are the figures behind it, as they were when the kubelet last tried.
	Capacity     int64 `json:"capacity,omitempty"`
	UsedByOthers int64 `json:"usedByOthers,omitempty"`
	// MemoryInUse is the most that the message of a CauseMemoryInUse names, in bytes.
	MemoryInUse int64 `json:"memoryInUse,omitempty"`
}

// SizeChange is what a resize asks of one container, of one volume or, with neither named, of the pod as a whole.
type SizeChange struct {
	Container string `json:"container,omitempty"`
	Volume    string `json:"volume,omitempty"`
	Old       Size   `json:"old"`
	New       Size   `json:"new"`
}

// Lowers reports whether the change lowers a limit, or sets one where there was none.
func (c SizeChange) Lowers(limit Field) bool { return c.New[limit].IsBelow(c.Old[limit]) }

// Raises reports whether the change raises a limit.
func (c SizeChange) Raises(limit Field) bool { return c.Old[limit].IsBelow(c.New[limit]) }

// SpanRef holds W3C trace context IDs, in hexadecimal.
type SpanRef struct {
	TraceID string `json:"traceId"`
	SpanID  string `json:"spanId"`
}

// Outcome is how a resize ended.
type Outcome string

// The outcomes.
const (
	// Completed means settled at a new size.
	Completed Outcome = "completed"
	// Reverted means settled at the size it started from.
	Reverted Outcome = "reverted"
	// Abandoned means that the pod finished, or is being deleted.
	Abandoned Outcome = "abandoned"
)

// OutcomeTotal counts and times the resizes that ended one way since the exporter started.
type OutcomeTotal struct {
	Outcome Outcome          `json:"outcome"`
	Count   uint64           `json:"count"`
	Seconds float64          `json:"seconds"`
	Buckets []DurationBucket `json:"-"`
}

// DurationBucket counts the resizes that took more than the bucket before allows, and at most UpTo seconds.
// The last bucket's UpTo is infinite.
type DurationBucket struct {
	UpTo  float64
	Count uint64
	// The newest resize in the bucket, if Count is above 0.
	NewestTrace   SpanRef
	NewestSeconds float64
	NewestEnd     time.Time
}

// FollowsKillOf reports whether a container was OOM-killed while the resize has been open, or in the hour before it.
// The resize may be nil.
func (r *Resize) FollowsKillOf(container *Container) bool {
	if r == nil {
		return false
	}
	isInStatus := !container.LastOOMKill.IsZero() && container.LastOOMKill.After(r.Start.Add(-time.Hour))
	return isInStatus || slices.Contains(r.Killed, container.Name)
}
