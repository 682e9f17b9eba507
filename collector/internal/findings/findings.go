// Package findings is the last stage of a poll. It decides what needs a person, and words it.
//
// Each check is a pure function in a file of its own, and one confirmer holds all of their timers.
package findings

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// node is all that a check may read.
type node struct {
	*polldata.Inputs
	*polldata.Joined
	Inventory *polldata.Inventory
}

// check finds one kind of fault. It may also note its evidence in the node's State.
type check struct {
	// wait is how long a disagreement must last before it is confirmed.
	wait time.Duration
	// isCurrent reports whether the data that the check reads is fresh. It is nil for a check that has no timer.
	isCurrent func(*node) bool
	find      func(*node, suspectFunc) []snapshot.Finding
}

// checks is the list of checks, in the order of their findings.
func checks() []check {
	return []check{
		{find: findSourcesDown},
		{find: findDamagedCheckpoints},
		{find: findRefusedStates},
		{find: findUnbalancedMemoryState, wait: 10 * time.Second, isCurrent: memoryStateIsCurrent},
		{find: findLeakedCPUs, wait: time.Minute, isCurrent: cpuStateIsCurrent},
		{find: findResizes},
		{find: findUnavailableDevices, wait: time.Minute, isCurrent: devicesAreCurrent},
		{find: findUnhealthyDevices, wait: 30 * time.Second, isCurrent: podsAreCurrent},
		{find: findLostDevices, wait: time.Minute, isCurrent: devicesAreCurrent},
		{find: findDrift, wait: 30 * time.Second, isCurrent: driftIsCurrent},
		{find: findNotPinned, wait: time.Minute, isCurrent: pinningIsCurrent},
		{find: findConflicts, wait: time.Minute, isCurrent: holdersAreCurrent},
		{find: countOrphans, wait: 30 * time.Second, isCurrent: orphansAreCurrent},
	}
}

// Finder runs the checks on one poll after another. Its zero value is ready.
type Finder struct{ confirmer confirmer }

// Update gives a poll's state its findings.
func (f *Finder) Update(in *polldata.Inputs, inventory *polldata.Inventory, joined *polldata.Joined) {
	n := &node{Inputs: in, Joined: joined, Inventory: inventory}
	f.confirmer.nextRound(in.Now)
	var found []snapshot.Finding
	for i, check := range checks() {
		isCurrent := check.isCurrent == nil || check.isCurrent(n)
		found = append(found, check.find(n, f.confirmer.timers(i, check.wait, isCurrent))...)
	}
	joined.State.Findings = confirmedFirst(found)
	noteWhatIsNotSeen(n)
}

// Deadline returns when Update must next be called even if nothing changes, or zero.
func (f *Finder) Deadline() time.Time { return f.confirmer.deadline }

// confirmedFirst never returns nil, which would mean that nothing was checked.
func confirmedFirst(findings []snapshot.Finding) []snapshot.Finding {
	sorted := make([]snapshot.Finding, 0, len(findings))
	for _, confirmed := range [...]bool{true, false} {
		for i := range findings {
			if findings[i].Confirmed == confirmed {
				sorted = append(sorted, findings[i])
			}
		}
	}
	return sorted
}

// suspected returns a finding with its date, or none if it must not be shown.
func suspected(suspect suspectFunc, key key, finding snapshot.Finding) []snapshot.Finding {
	suspicion, shown := suspect(key)
	if !shown {
		return nil
	}
	finding.Since, finding.Confirmed = suspicion.Since, suspicion.Confirmed
	return []snapshot.Finding{finding}
}

// ofPod makes a finding one about a pod, and with a name about one of its containers.
func ofPod(pod *snapshot.Pod, container string, finding snapshot.Finding) snapshot.Finding {
	finding.Subject, finding.Pod, finding.Container = pod.String(), new(pod.PodRef), container
	return finding
}
