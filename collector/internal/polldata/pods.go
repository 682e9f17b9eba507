package polldata

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Pods is what the pod source gives, finished pods too.
type Pods struct {
	ByNodeUID map[string]*snapshot.Pod
	// HasStatus is false where the pods have a name and a UID, and nothing else.
	HasStatus bool
}

// MaxSilence is how long a watch may deliver nothing before it is made anew.
const MaxSilence = 2 * time.Minute

// UpdateKind says what a PodUpdate holds.
type UpdateKind int

const (
	// Synced holds every pod of the node. The watch is current from now until Failed.
	Synced UpdateKind = iota
	// Changed holds a pod that is new or different.
	Changed
	// Deleted holds a pod that has gone.
	Deleted
	// Failed holds the reason why the watch is not current.
	Failed
)

// PodUpdate is one step of the pod watch.
type PodUpdate struct {
	Kind    UpdateKind
	Pods    []*snapshot.Pod
	Failure *snapshot.Failure
	Arrival time.Time
}

// ReportedByStatus reads the resize status of Kubernetes 1.27 to 1.32, which has neither a message nor a time.
func ReportedByStatus(status string) []snapshot.ResizeState {
	switch status {
	case "Proposed":
		return []snapshot.ResizeState{{Name: snapshot.Proposed}}
	case "Deferred":
		return []snapshot.ResizeState{{Name: snapshot.Deferred, Cause: snapshot.CauseUnknown}}
	case "Infeasible":
		return []snapshot.ResizeState{{Name: snapshot.Infeasible, Cause: snapshot.CauseUnknown}}
	case "InProgress":
		return []snapshot.ResizeState{{Name: snapshot.InProgress}}
	default:
		return nil
	}
}
