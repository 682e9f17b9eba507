// Package findings is the last stage of a poll. It decides what needs a person, and words it.
//
// Each check is a file of its own, which only reads. One confirmer holds every timer, by the rules in snapshot.
package findings

import (
	"reflect"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// node is all that a check may read. Each exported method of it that returns suspects is a check.
type node struct {
	*polldata.Inputs
	*polldata.Joined
	Inventory *polldata.Inventory
}

// suspect is a finding as a check returns it. The confirmer gives it its ID, its severity and its confirmation.
type suspect struct {
	snapshot.Finding
	// isRaised asks for the higher of its kind's two severities.
	isRaised bool
	// wait, if set, replaces its kind's, for a cause that is normal for a moment.
	wait time.Duration
	// knownSince, if set, is when the evidence says that it began. Its wait counts from then.
	knownSince time.Time
	// notBefore, if set, hides it until then, unless it is confirmed already.
	notBefore time.Time
	// readAt is set where it rests on a source that is seldom read. Its wait must have passed by then.
	readAt time.Time
	// cannotTell, if set, keeps it once it is confirmed, through rounds in which its check cannot return it.
	cannotTell func(*node) bool
	// parts each have a timer, so that a new one neither hides the others nor is confirmed with them.
	parts []string
	// describe, if set, words the finding for some of the parts.
	describe func(finding *snapshot.Finding, parts []string)
	evidence
}

// evidence is what the snapshot shows of a finding besides its words and its parts.
type evidence struct {
	// expected is the kubelet's view of a setting that has drifted.
	expected snapshot.Cgroup
	// unnamed counts the lost devices whose IDs are unknown.
	unnamed int
}

// runChecks finds the checks by their type, so that a new one is in no list.
func (n *node) runChecks() (suspects []suspect) {
	value := reflect.ValueOf(n)
	for i := range value.NumMethod() {
		if check, isCheck := value.Method(i).Interface().(func() []suspect); isCheck {
			suspects = append(suspects, check()...)
		}
	}
	return suspects
}

// Finder runs the checks on one poll after another. Its zero value is ready.
type Finder struct{ confirmer confirmer }

// Update gives a poll's state its findings, and their evidence.
func (f *Finder) Update(in *polldata.Inputs, inventory *polldata.Inventory, joined *polldata.Joined) {
	n := &node{Inputs: in, Joined: joined, Inventory: inventory}
	n.markUnchecked()
	n.addFindings(f.confirmer.confirm(n, n.runChecks()))
	noteWhatIsNotSeen(n)
}

// Deadline returns when Update must next be called even if nothing changes, or zero.
func (f *Finder) Deadline() time.Time { return f.confirmer.deadline }

// NodeReadDue returns when the Node must be read afresh for a finding to be confirmed, or zero.
func (f *Finder) NodeReadDue() time.Time { return f.confirmer.readDue }

// ofPod makes a finding one about a pod, and with a name about one of its containers.
func ofPod(pod *snapshot.Pod, container string, finding snapshot.Finding) snapshot.Finding {
	finding.Subject, finding.Pod, finding.Container = pod.String(), new(pod.PodRef), container
	return finding
}

// ofNode makes a finding one about a source, a file or a resource.
func ofNode(subject string, finding snapshot.Finding) snapshot.Finding {
	finding.Subject, finding.About = subject, []string{subject}
	return finding
}
