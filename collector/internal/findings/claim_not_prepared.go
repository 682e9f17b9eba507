package findings

import (
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

const prepareWait = 10 * time.Minute

// UnpreparedClaims finds the pods that wait for a DRA driver. The kubelet prepares a pod's claims before its sandbox, and
// lists them from then on.
func (n *node) UnpreparedClaims() (found []suspect) {
	for i := range n.State.Pods {
		pod := &n.State.Pods[i]
		if pod.Status == nil || pod.Status.NoSandboxSince.IsZero() || pod.Status.Deleting || n.Listing.Value == nil {
			continue
		}
		if slices.ContainsFunc(pod.Containers, lacksAClaim) && n.kubeletListsClaims() {
			found = append(found, suspect{dueAt: n.afterRestart(pod.Status.NoSandboxSince.Add(prepareWait)), Finding: ofPod(pod, "", snapshot.Finding{
				Kind: snapshot.KindClaimNotPrepared, Title: "waits for a claim that is not prepared", Since: pod.Status.NoSandboxSince,
				Explanation: words.Advise("The pod has no sandbox, and the kubelet does not list all of its claims. The devices stay allocated to it meanwhile.",
					"Read the pod's events, and check that the DRA driver's pod runs on this node. A volume that cannot be mounted also holds claims back."),
			})})
		}
	}
	return found
}

// lacksAClaim passes over init containers, which the kubelet never lists.
func lacksAClaim(container snapshot.Container) bool {
	listed := slices.CompactFunc(slices.Clone(container.Holding.DRA), func(a, b snapshot.DRADevice) bool { return a.Claim == b.Claim })
	return !container.Init && len(listed) < container.Claims
}

// kubeletListsClaims goes by its release or, for an older one with the feature gate on, by what it lists.
func (n *node) kubeletListsClaims() bool {
	return len(n.Claims) > 0 || release.Parse(n.State.KubeletVersion).Has(release.ListsClaims)
}
