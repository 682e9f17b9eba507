// Package findings is the last stage of a poll. It decides what needs a person, and words it.
//
// Each check is a file of its own, which only reads. One confirmer holds every timer, by the rules in snapshot.
package findings

import (
	"cmp"
	"time"

	"github.com/podresources/podresources-exporter/collector/advice"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// node is all that a check may read.
type node struct {
	*polldata.Inputs
	*polldata.Joined
	Inventory   *polldata.Inventory
	memoryHighs memoryHighs
	// pastConfig is what config.yaml has said since the kubelet's start.
	pastConfig records.KubeletConfig
	raised     []raisedPod
	// forAdvice is nil until adviser is called.
	forAdvice *advice.Node
}

// Finder runs the checks on one poll after another. Its zero value is ready.
type Finder struct {
	// AlertAfter is how long a resize may be in each state before it is a root finding.
	AlertAfter map[snapshot.StateName]time.Duration

	// started is the time of the first Update.
	started     time.Time
	last        round
	overdue     []overdueResize
	nextOverdue time.Time
	memoryHighs memoryHighs
	config      records.KubeletConfig
	raised      map[string]polldata.RaisedPod
}

// Update gives a poll's state its findings, their evidence and their roots.
func (f *Finder) Update(in *polldata.Inputs, inventory *polldata.Inventory, joined *polldata.Joined) {
	f.started = cmp.Or(f.started, in.Now)
	n := &node{Inputs: in, Joined: joined, Inventory: inventory}
	f.config = n.recallConfig(f.config)
	n.pastConfig = f.config
	f.memoryHighs = n.trackMemoryHighs(f.memoryHighs)
	n.memoryHighs = f.memoryHighs
	n.markUnchecked()
	n.raised = n.findRaisedPods()
	f.raised = n.raisedFocus()
	next := confirm(n, n.runChecks(), f.last.findings, f.started)
	n.markRoots(next.findings, f.last.findings)
	f.last = next
	f.overdue, f.nextOverdue = n.findOverdue(f.overdue, f.AlertAfter)

	n.addFindings(next.findings)
	n.addRoots(next.findings, f.overdue)
	noteWhatIsNotSeen(n)
	n.noteUncheckedReplacements()
}

// Deadline returns when Update must next be called even if nothing changes, or zero.
func (f *Finder) Deadline() time.Time { return polldata.Earliest(f.last.deadline, f.nextOverdue) }

// Raised says what the next poll must read of the pods whose memory limit was raised.
func (f *Finder) Raised() map[string]polldata.RaisedPod { return f.raised }

// NodeReadDue returns when the Node must be read afresh for a finding to be confirmed, or zero.
func (f *Finder) NodeReadDue() time.Time { return f.last.nodeReadDue }
