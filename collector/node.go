package collector

import (
	"reflect"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/lifecycle"
	"github.com/podresources/podresources-exporter/collector/internal/source/cgroup"
	"github.com/podresources/podresources-exporter/collector/internal/source/checkpoint"
	"github.com/podresources/podresources-exporter/collector/internal/source/podresources"
	"github.com/podresources/podresources-exporter/collector/internal/source/pods"
	"github.com/podresources/podresources-exporter/collector/internal/source/topology"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// How long each kind of disagreement must last before it is a finding.
const (
	orphanWait      = 30 * time.Second
	driftWait       = 30 * time.Second
	unavailableWait = time.Minute
	conflictWait    = time.Minute
)

// inputs is what one poll read. Unknown is nil, and a source keeps its pointer while it is unchanged, so == tells
// whether there is anything to join.
type inputs struct {
	listing     *podresources.Listing
	allocatable *snapshot.Holding
	topology    *topology.Topology
	cgroups     *cgroup.Reading
	files       *checkpoint.Files
	// shown, trusted and sizesFailing are as in believedFiles.
	shown, trusted checkpoint.Files
	sizesFailing   bool
	// names is the pod source's data where that is the log directories.
	names *pods.Names
	// hasStatus means that the pod table comes from a watch, and is not too old to show.
	hasStatus bool

	listingFresh, allocatableFresh, cgroupsFresh, podsFresh bool
}

// node is what is remembered of a node between polls. It does no I/O.
type node struct {
	pods    *podTable
	tracker *lifecycle.Tracker
	ledger  *lifecycle.Ledger

	orphans     lifecycle.Suspicions[orphanKey]
	drift       lifecycle.Suspicions[driftKey]
	unavailable lifecycle.Suspicions[deviceKey]
	conflicts   lifecycle.Suspicions[string]

	now    time.Time
	events []snapshot.Event
	joined inputs
	// touched means that the pod watch has changed something since the last join.
	touched bool
	last    *snapshot.State
	// deadline is when time alone next changes the state, or zero.
	deadline time.Time
}

func newNode(now time.Time, stuckAfter time.Duration, ids *lifecycle.IDs) *node {
	n := &node{pods: newPodTable(), now: now}
	emit := func(event snapshot.Event) { n.events = append(n.events, event) }
	n.tracker, n.ledger = lifecycle.NewTracker(stuckAfter, ids, emit), lifecycle.NewLedger(now, ids, emit)
	n.orphans.Wait, n.drift.Wait, n.unavailable.Wait, n.conflicts.Wait = orphanWait, driftWait, unavailableWait, conflictWait
	return n
}

func (n *node) takeEvents() []snapshot.Event {
	events := n.events
	n.events = nil
	return events
}

// concernsResize reports whether an update may open, move or close a resize.
func (n *node) concernsResize(update pods.Update) bool {
	if update.Kind != pods.Changed {
		return update.Kind == pods.Synced
	}
	pod := update.Pods[0]
	before := n.pods.byNodeUID[pod.NodeUID]
	return len(pod.Status.Reported) > 0 || n.tracker.Resize(pod.NodeUID) != nil || (before != nil && before.Status.Generation != pod.Status.Generation)
}

// apply takes one step of the pod watch, and reports whether it changed anything.
func (n *node) apply(arrival time.Time, update pods.Update, files checkpoint.Files) bool {
	if update.Kind == pods.Changed && !n.pods.put(update.Pods[0]) {
		return false
	}
	n.touched = true
	if arrival.After(n.now) {
		n.now = arrival
	}
	switch update.Kind {
	case pods.Failed:
		n.tracker.Suspend(n.now)
		return true
	case pods.Deleted:
		n.pods.remove(update.Pods[0].NodeUID)
		n.tracker.Forget(n.now, update.Pods[0].NodeUID)
		return true
	case pods.Synced:
		n.pods.replace(update.Pods)
		n.tracker.ForgetAllBut(n.now, func(nodeUID string) bool { return n.pods.byNodeUID[nodeUID] != nil })
	case pods.Changed:
	}
	for _, pod := range update.Pods {
		n.tracker.Observe(n.now, new(withCheckpoints(pod, files)), pod.Status.Reported)
	}
	return true
}

// state returns the node's state, which is the same pointer as before unless it differs.
func (n *node) state(now time.Time, in inputs) *snapshot.State {
	n.now = now
	if in.names != nil && in.names != n.joined.names {
		n.pods.replace(in.names.Pods)
	}
	if n.last != nil && in == n.joined && !n.touched && (n.deadline.IsZero() || now.Before(n.deadline)) {
		return n.last
	}
	n.joined, n.touched = in, false
	state := n.join(&in)
	if !reflect.DeepEqual(state, n.last) {
		n.last = state
	}
	return n.last
}
