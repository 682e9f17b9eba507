package polldata

import "github.com/podresources/podresources-exporter/collector/snapshot"

// Controller names a ReplicaSet, a StatefulSet or a DaemonSet in the namespace of its pod.
type Controller struct{ Kind, Name string }

// RaisedPod says what the next poll must read of a pod whose memory limit someone has raised.
type RaisedPod struct {
	// ReadMemoryUse is set unless its template is known to be large enough, or cannot be read.
	ReadMemoryUse bool
	// HasOutgrownTemplate has its template read again and again, so that a correction shows.
	HasOutgrownTemplate bool
}

// Templates has the template of each RaisedPod whose controller has been asked for, by node-side UID.
type Templates struct{ ByNodeUID map[string]*Template }

// Template is what is kept of a controller. It is empty for one that has gone, and so replaces no pod.
type Template struct {
	// Sizes has the memory requests and limits by container. The pod as a whole has no name.
	Sizes map[string]snapshot.Size
	// Owner is what controls the controller in turn, and would undo a change to it.
	Owner snapshot.Workload
	// Failure says why the last read failed. Nothing else is set then.
	Failure *snapshot.Failure
}
