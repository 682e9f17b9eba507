package findings

import (
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// TaintedDevices finds the DRA devices that their driver keeps claims off. Drivers leave a broken GPU in its slice, tainted.
func (n *node) TaintedDevices() (found []suspect) {
	for _, pool := range n.State.DRAPools {
		// A device whose slice waits for its update has not lost its taint.
		for _, device := range slices.Concat(pool.Devices, pool.Outdated) {
			if device.Taints == nil {
				continue
			}
			finding := ofNode(pool.Driver+"/"+pool.Name+"/"+device.Name, snapshot.Finding{Kind: snapshot.KindDeviceTainted, Resource: pool.Driver, Title: "is tainted"})
			for _, taint := range device.Taints {
				finding.Since = polldata.Earliest(finding.Since, taint.Since)
			}
			holders := n.Claims[polldata.DRAName{Driver: pool.Driver, Pool: pool.Name, Device: device.Name}]
			finding.Explanation = explainTaints(pool.Driver, device.Taints, holders)
			found = append(found, suspect{Finding: finding})
		}
	}
	return found
}

func explainTaints(driver string, taints []snapshot.Taint, holders []polldata.HeldClaim) snapshot.Explanation {
	summary := "Its driver has tainted it with " + words.FirstOf(taints, words.MaxNamesInSentence, func(taint snapshot.Taint) string {
		return strings.TrimSuffix(taint.Key+"="+taint.Value, "=") + ":" + taint.Effect
	}) + ", so only a claim that tolerates that gets it."
	removal := "If the taint stays once the device works again, restart the driver's pod on this node."
	if strings.HasSuffix(driver, ".nvidia.com") {
		removal = "NVIDIA's driver never removes a taint by itself: once the device works again, restart the driver's kubelet plugin pod on this node."
	}
	nextStep := "Read the DRA driver's log and the kernel's. " + removal
	var pods []snapshot.PodRef
	for _, holder := range holders {
		pods = append(pods, holder.Pod.PodRef)
	}
	pods = slices.Compact(pods)
	if pods != nil {
		summary += " It is held by " + words.Pods(pods) + "."
		nextStep = "Recreate the pods that hold it, so that they get another. " + nextStep
	}
	return words.Advise(summary, nextStep)
}
