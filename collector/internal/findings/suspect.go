package findings

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// suspect is a finding as a check returns it. The confirmer gives it its ID, its severity and its confirmation.
// All but the Finding is optional.
type suspect struct {
	snapshot.Finding
	// isRaised asks for the higher of its kind's two severities.
	isRaised bool
	// wait replaces its kind's, for a cause that is normal for a moment.
	wait time.Duration
	// dueAt is when it is confirmed, where the evidence dates it. Until then a kind that has no wait is not shown.
	dueAt time.Time
	// restsOnNode is set where the Node is its evidence. That is seldom read, and must be read again after the wait.
	restsOnNode bool
	// parts each have a timer, so that a new one neither hides the others nor is confirmed with them.
	parts []string
	// describe words the finding for some of the parts.
	describe func(finding *snapshot.Finding, parts []string)

	// expected is the kubelet's view of a setting that has drifted.
	expected *snapshot.Cgroup
	// unnamed counts the lost devices whose IDs are unknown.
	unnamed int
	// forgetMark is the value that the Node's annotation for forgetting them had.
	forgetMark string
}

// ofPod makes a finding one about a pod, and with a name about one of its containers.
func ofPod(pod *snapshot.Pod, container string, finding snapshot.Finding) snapshot.Finding {
	finding.Subject = pod.String()
	finding.Pod = new(pod.PodRef)
	finding.Workload = pod.Status.WorkloadOrZero()
	finding.Container = container
	return finding
}

// ofNode makes a finding one about a source, a file or a resource.
func ofNode(subject string, finding snapshot.Finding) snapshot.Finding {
	finding.Subject = subject
	finding.About = []string{subject}
	return finding
}
