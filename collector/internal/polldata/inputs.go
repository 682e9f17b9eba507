// Package polldata holds the values that one stage of a poll hands to the next, so that no stage imports another.
package polldata

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/kubelet/startup"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// RestartGrace is how long a restarting kubelet may leave out a pod, a device or a resize state.
const RestartGrace = time.Minute

// Reading is a source's data: fresh, stale or, with a nil Value, absent.
//
// Stale data may be shown. It never filters fresh data, and never opens, closes or confirms anything.
type Reading[T any] struct {
	// Value is never changed, and is the same pointer for as long as the data is the same.
	Value *T
	Fresh bool
	// Expired is set where the value was dropped because its source has failed for too long.
	Expired bool
}

// IfFresh returns the value, or nil unless it is fresh.
func (r Reading[T]) IfFresh() *T {
	if !r.Fresh {
		return nil
	}
	return r.Value
}

// IsStale reports whether the value is the last good one of a failing source.
func (r Reading[T]) IsStale() bool { return r.Value != nil && !r.Fresh }

// IsDown reports whether the source has given a value, and now fails.
func (r Reading[T]) IsDown() bool { return r.IsStale() || r.Expired }

// Readings is every source's data. Two of them are == if nothing changed between them.
type Readings struct {
	Listing     Reading[Listing]
	Allocatable Reading[snapshot.Holding]
	Kubelet     Kubelet
	Config      Reading[Config]
	Pods        Reading[Pods]
	Topology    Reading[Topology]
	Cgroups     Reading[Cgroups]
	Node        Reading[Node]
	Slices      Reading[Slices]
	Locations   Reading[Locations]
	AdminAccess Reading[AdminAccess]
	Templates   Reading[Templates]
	// Disturbances is nil where nothing is measured.
	Disturbances *Disturbances
	// Files has the condition of each state file, and Contents its data, which ages apart from the others'.
	Files    Reading[Files]
	Contents [Roles]Reading[snapshot.CheckpointContents]
}

// HasStatus reports whether there is pod status to show, fresh or stale.
func (r *Readings) HasStatus() bool { return r.Pods.Value != nil && r.Pods.Value.HasStatus }

// HasFreshStatus reports whether there is pod status that is known to be current.
func (r *Readings) HasFreshStatus() bool { return r.Pods.Fresh && r.Pods.Value.HasStatus }

// Inputs is what the sources give to one poll.
type Inputs struct {
	Readings
	Now time.Time
	// WatchesPods is set where the pod source gives status, whether or not it is up.
	WatchesPods bool
	// PodUpdates are the steps from the last poll's pods to these. All came before the state files were read.
	PodUpdates []Update[Pod]
	// Interference goes into the snapshot as it is.
	Interference []snapshot.Interference
	Health       []snapshot.Source
	// HealthChange is nil unless a source went down, came up or failed for a new reason.
	HealthChange *snapshot.HealthChanged
}

// Source returns a source's health, which is zero for one that is not in use.
func (in *Inputs) Source(name snapshot.SourceName) snapshot.Source {
	return snapshot.FindSource(in.Health, name)
}

// Reads reports whether a source is in use, up or down.
func (in *Inputs) Reads(name snapshot.SourceName) bool { return in.Source(name).Name != "" }

// KubeletIsDown is false for a kubelet that is only slow, or that the exporter may not ask.
func (in *Inputs) KubeletIsDown() bool {
	failure := in.Source(snapshot.SourcePodResources).Failure
	return failure != nil && (failure.Reason == snapshot.ReasonAbsent || failure.Reason == snapshot.ReasonUnavailable)
}

// Focus is what the last snapshot says of what to read.
type Focus struct {
	// Drifting has the node-side UIDs of the pods to read on every poll, so that no drift rests on an old reading.
	Drifting map[string]bool
	// Resizing has those of the pods whose cgroups the kubelet may change at any moment.
	Resizing map[string]bool
	// Watched has those of the pods whose counters tell what a resize does, with the resources that matter.
	Watched map[string]Resources
	// Raised has those of the pods that are compared with their controller's template.
	Raised map[string]RaisedPod
	// NodeReadDue, if set, is a time from which on the Node must have been read.
	NodeReadDue time.Time
}

// Listing is the pods that the kubelet lists, by namespace and name.
type Listing struct{ Pods []ListedPod }

// ListedPod has no UID.
type ListedPod struct {
	snapshot.PodRef
	// Holders are its containers, after the pod itself, which has no name and holds only a pod-level assignment.
	Holders []Holder
}

// Containers returns the holders other than the pod itself.
func (p *ListedPod) Containers() []Holder { return p.Holders[1:] }

// Kubelet is what the kubelet's socket and lists have shown of its starts.
type Kubelet struct {
	// StartedAt is when it made its socket, and zero while none has been seen.
	StartedAt time.Time
	// RestartedAt is when the exporter last saw it replace that, or zero.
	RestartedAt time.Time
	// ListsNoPod is set from an empty list beside running pods until a list that can be believed.
	ListsNoPod bool
	// KeepsRestarting is set while it has replaced its socket four times in two minutes.
	KeepsRestarting bool
}

// Topology is what sysfs says of the machine.
type Topology = startup.Machine

// Cgroups has the cgroups that were found, by node-side pod UID or by container ID.
type Cgroups struct {
	ByID map[string]FoundCgroup
	// AllPodsCPUs are those of the cgroup that all pods are in, and empty where that cannot be read.
	AllPodsCPUs snapshot.IDSet
	// Counters are read only around a resize.
	Counters map[string]Counters
	// Unified is set on cgroup v2.
	Unified bool
}

// DirsOf returns nil for a cgroup that was not found, or for nil Cgroups.
func (c *Cgroups) DirsOf(id string) *CgroupDirs {
	if c == nil {
		return nil
	}
	return c.ByID[id].Dirs
}

// FoundCgroup is a cgroup's settings, and where its files are.
type FoundCgroup struct {
	*snapshot.Cgroup
	Dirs *CgroupDirs
}

// CgroupDirs are one cgroup's directories in two hierarchies, which on cgroup v2 are the same.
type CgroupDirs struct{ CPU, Memory string }

// Node is what is kept of the Node object.
type Node struct {
	// ReadAt is the first read that gave this, or the last that Focus asked for.
	ReadAt         time.Time
	Allocatable    snapshot.Quantities
	Capacity       snapshot.Quantities
	KubeletVersion string
	// Addresses has the IP addresses and names of its status.
	Addresses []string
	Spec      snapshot.NodeSpec
	// ForgetLostDevices changes with the annotation of that name, and is empty without it.
	ForgetLostDevices string
}
