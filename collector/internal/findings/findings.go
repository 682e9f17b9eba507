// Package findings is the last stage of a poll. It decides what needs a person, and words it.
//
// Each check is a file of its own, which only reads. One confirmer holds every timer, by the rules in snapshot.
package findings

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
)

// node is all that a check may read.
type node struct {
	*polldata.Inputs
	*polldata.Joined
	Inventory *polldata.Inventory
}

// Finder runs the checks on one poll after another. Its zero value is ready.
type Finder struct {
	last round
}

// Update gives a poll's state its findings, and their evidence.
func (f *Finder) Update(in *polldata.Inputs, inventory *polldata.Inventory, joined *polldata.Joined) {
	n := &node{Inputs: in, Joined: joined, Inventory: inventory}
	n.markUnchecked()
	f.last = confirm(n, n.runChecks(), f.last.findings)
	n.addFindings(f.last.findings)
	noteWhatIsNotSeen(n)
}

// Deadline returns when Update must next be called even if nothing changes, or zero.
func (f *Finder) Deadline() time.Time { return f.last.deadline }

// NodeReadDue returns when the Node must be read afresh for a finding to be confirmed, or zero.
func (f *Finder) NodeReadDue() time.Time { return f.last.nodeReadDue }
