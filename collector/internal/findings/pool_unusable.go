package findings

import (
	"fmt"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// UnusablePools finds the DRA pools that the scheduler skips. Each is so for a moment while its driver updates it.
func (n *node) UnusablePools() (found []suspect) {
	for _, pool := range n.State.DRAPools {
		if pool.Unusable == nil {
			continue
		}
		finding := ofNode(pool.Driver+"/"+pool.Name, snapshot.Finding{Kind: snapshot.KindPoolUnusable, Resource: pool.Driver, Title: "is a pool that the scheduler skips"})
		finding.Explanation = words.Advise(
			describePoolFault(pool.Unusable)+" New claims get none of the pool's devices. The pods that hold some keep them.",
			"Read the DRA driver's log, and restart its pod on this node so that it publishes the pool again.")
		found = append(found, suspect{Finding: finding})
	}
	return found
}

func describePoolFault(fault *snapshot.PoolFault) string {
	generation := fmt.Sprintf("Its newest generation, %d,", fault.Generation)
	name := words.Name(fault.Name)
	switch fault.Reason {
	case snapshot.PoolDuplicateDevice:
		return generation + " has the device " + name + " twice."
	case snapshot.PoolDuplicateCounterSet:
		return generation + " has the counter set " + name + " twice."
	case snapshot.PoolUnknownCounter:
		return generation + " does not declare a counter that the device " + name + " consumes."
	default:
		return fmt.Sprintf("%s has %s on this node, and declares %d.", generation, words.Counted(int(fault.Slices), "ResourceSlice"), fault.DeclaredSlices)
	}
}
