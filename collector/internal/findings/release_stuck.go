package findings

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// releaseWait counts from the end of a pod's grace period.
const releaseWait = 5 * time.Minute

// StuckReleases finds the pods that were deleted long ago, and still keep devices or exclusive CPUs from others.
func (n *node) StuckReleases() (found []suspect) {
	for i := range n.State.Pods {
		pod := &n.State.Pods[i]
		if pod.Status == nil || pod.Status.DeletedAt.IsZero() {
			continue
		}
		if held := heldResources(pod); held != nil {
			found = append(found, suspect{dueAt: n.afterRestart(pod.Status.DeletedAt.Add(releaseWait)), Finding: ofPod(pod, "", snapshot.Finding{
				Kind: snapshot.KindReleaseStuck, About: firstFew(held), Title: "was deleted, and has not let go", Since: pod.Status.DeletedAt,
				Explanation: words.Advise(
					"Its grace period is over, and it still holds "+words.FirstOf(held, words.MaxNamesInSentence, words.Resource)+", which no other pod can have.",
					"Look for this pod in the logs of the kubelet and of any DRA driver, and for a process of it that is stuck in the kernel. "+
						"Do not delete it by force: that frees nothing on the node, and lets the scheduler hand out what it holds."),
			})})
		}
	}
	return found
}

// heldResources names the resources and DRA drivers of which a pod keeps something from others.
func heldResources(pod *snapshot.Pod) (held []string) {
	if !pod.CPUs.IsEmpty() {
		held = append(held, snapshot.ResourceCPU)
	}
	for i := range pod.Containers {
		for _, group := range pod.Containers[i].Holding.Devices {
			held = append(held, group.Resource)
		}
		for _, device := range pod.Containers[i].Holding.DRA {
			if !device.AdminAccess {
				held = append(held, cmp.Or(device.Driver, device.Claim))
			}
		}
	}
	slices.Sort(held)
	return slices.Compact(held)
}

// afterRestart puts off a time that passed while the kubelet was down, so that it can first catch up.
func (n *node) afterRestart(due time.Time) time.Time {
	if caughtUp := polldata.After(n.Kubelet.RestartedAt, polldata.RestartGrace); caughtUp.After(due) {
		return caughtUp
	}
	return due
}
