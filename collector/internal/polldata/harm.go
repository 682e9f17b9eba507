package polldata

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Harm is what a closed resize has done to a container or, with none named, to a pod as a whole.
type Harm struct {
	Kind      snapshot.FindingKind
	Pod       *snapshot.Pod
	Container string
	Resize    *snapshot.ClosedResize
	// Change is the part of the resize that did it, and Limit the field.
	Change snapshot.SizeChange
	Limit  snapshot.Field
	// KilledAt is the first kill's time.
	KilledAt time.Time
	// ThrottledBefore and ThrottledSince are fractions of the periods in which it ran.
	ThrottledBefore, ThrottledSince float64
	// Variable has the limit as it was in Change.Old.
	Variable string
}
