package snapshot

import "time"

// RootFinding is a fault that should alert, since no other explained it when it began. It lasts until the fault clears.
// Its fields are those of its Finding, but one of KindResize stands for the resize, whatever its state.
type RootFinding struct {
	Kind     FindingKind
	Severity Severity
	// Pod is zero for a fault of the node.
	Pod       PodRef
	Workload  Workload
	Container string
	Resource  string
	About     []string
	// Since is when it became a root finding.
	Since time.Time
}
