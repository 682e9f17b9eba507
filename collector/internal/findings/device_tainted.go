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
		for i := 0; pool.Tainted > 0 && i < len(pool.Devices); i++ {
			device := &pool.Devices[i]
			if device.Taints == nil {
				continue
			}
			finding := ofNode(pool.Driver+"/"+pool.Name+"/"+device.Name, snapshot.Finding{Kind: snapshot.KindDeviceTainted, Resource: pool.Driver, Title: "is tainted"})
			for _, taint := range device.Taints {
				finding.Since = polldata.Earliest(finding.Since, taint.Since)
			}
			finding.Explanation = explainTaints(device.Taints, n.Claims[polldata.DRAName{Driver: pool.Driver, Pool: pool.Name, Device: device.Name}])
			found = append(found, suspect{Finding: finding})
		}
	}
	return found
}

func explainTaints(taints []snapshot.Taint, holders []polldata.HeldClaim) snapshot.Explanation {
	summary := "Its driver has tainted it with " + words.FirstOf(taints, words.MaxNamesInSentence, func(taint snapshot.Taint) string {
		return strings.TrimSuffix(taint.Key+"="+taint.Value, "=") + ":" + taint.Effect
	}) + ", so only a claim that tolerates that gets it."
	nextStep := "Read the DRA driver's log and the kernel's. The driver removes the taint when the device works again."
	var pods []snapshot.PodRef
	for _, holder := range holders {
		pods = append(pods, holder.Pod.PodRef)
	}
	if pods = slices.Compact(pods); pods != nil {
		summary += " It is held by " + words.Pods(pods) + "."
		nextStep = "Recreate the pods that hold it, so that they get another. " + nextStep
	}
	return words.Advise(summary, nextStep)
}
