package snapshot

import "time"

// Event is something that happened on the node: one of the types in this file. Its times are the real ones, which
// can be long past when it is delivered. An event never ends before it starts.
type Event interface{ isEvent() }

// ResizeStateEnded says that a resize left a state. It lies within the resize's start and end.
type ResizeStateEnded struct {
	Pod      PodRef
	Workload Workload
	Trace    SpanRef
	State    ResizeState
	End      time.Time
}

// ResizeStuck says, once for each resize, that it is still open after the configured time.
type ResizeStuck struct {
	Pod      PodRef
	Workload Workload
	Resize   Resize
	At       time.Time
}

// ResizeClosed says that a resize ended.
type ResizeClosed struct {
	// ClosedResize has no aftermath and no blind spots yet.
	ClosedResize
	WasStuck bool
	// SpecChanges are the times at which the spec changed again while the resize was open: the first 32.
	SpecChanges []time.Time
	// AskedAt is the API server's time for the request, and zero where that is unknown.
	AskedAt time.Time
}

// ResizeAftermath says that a closed resize has led to a confirmed finding.
type ResizeAftermath struct {
	Resize  ClosedResize
	Finding Finding
	At      time.Time
}

// Assigned says that a container, or with none named the pod as a whole, gained what is in Holding.
type Assigned struct {
	Pod       PodRef
	Workload  Workload
	Container string
	Holding   Holding
	// NUMA is every node that Holding touches.
	NUMA IDSet
	At   time.Time
	Span SpanRef
}

// Released says that a container, or with none named the pod as a whole, lost what is in Holding.
type Released struct {
	Pod       PodRef
	Workload  Workload
	Container string
	Holding   Holding
	NUMA      IDSet
	// Since is when it was assigned. For what was held at start, it is the pod's start, else first sight.
	Since time.Time
	At    time.Time
	// Assign is the span of the Assigned event, and zero where there was none.
	Assign SpanRef
}

// HealthChanged describes a poll in which a source went down, came up or failed for a new reason.
type HealthChanged struct {
	Start, End time.Time
	Reads      []SourceRead
}

// SourceRead is one source's part in a poll.
type SourceRead struct {
	Source     Source
	Changed    bool
	Start, End time.Time
}

func (ResizeStateEnded) isEvent() {}
func (ResizeStuck) isEvent()      {}
func (ResizeClosed) isEvent()     {}
func (ResizeAftermath) isEvent()  {}
func (Assigned) isEvent()         {}
func (Released) isEvent()         {}
func (HealthChanged) isEvent()    {}
