package polldata

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// MaxSilence is how long a watch may deliver nothing before it is made anew.
const MaxSilence = 2 * time.Minute

// UpdateKind says what an Update holds.
type UpdateKind int

const (
	// Synced holds every object of the node. The watch is current from now until Failed.
	Synced UpdateKind = iota
	// Changed holds an object that is new or different.
	Changed
	// Deleted holds an object that has gone.
	Deleted
	// Failed holds the reason why the watch is not current.
	Failed
)

// Update is one step of a watch.
type Update[T any] struct {
	Kind    UpdateKind
	Items   []*T
	Failure *snapshot.Failure
	Arrival time.Time
}
