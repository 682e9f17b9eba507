package join

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// numaCount is a NUMAAccount while it is being counted.
type numaCount struct {
	resource                                   string
	numa                                       snapshot.IDSet
	allocatable, assigned, free, heldElsewhere int64
	// Either of the first two also makes free unknown.
	allocatableUnknown, assignedUnknown, freeUnknown bool
}

// numaCounts has the counts of each resource, of which there are as few as there are NUMA nodes.
type numaCounts map[string][]*numaCount

func (c numaCounts) of(resource string, numa snapshot.IDSet) *numaCount {
	for _, count := range c[resource] {
		if count.numa.Same(numa) {
			return count
		}
	}
	count := &numaCount{resource: resource, numa: numa}
	c[resource] = append(c[resource], count)
	return count
}

// accountNUMA fills in what each NUMA node can hand out, has handed out and has left.
func accountNUMA(joined *polldata.Joined, in *polldata.Inputs, inventory *polldata.Inventory) {
	state, counts := joined.State, numaCounts{}
	allocatable := ptr.Deref(state.Allocatable, snapshot.Holding{})
	countMemory(counts, state.Pods, allocatable.Memory, managerState(in, polldata.MemoryFile), inventory)
	state.FreeCores = countCPUs(counts, state, allocatable.CPUs, managerState(in, polldata.CPUFile), inventory)
	state.MemoryGroups = memoryGroups(state.Pods, managerState(in, polldata.MemoryFile), inventory.KnowsEveryUID)
	countDevices(counts, allocatable, joined, in, inventory)

	for _, ofResource := range counts {
		for _, count := range ofResource {
			account := snapshot.NUMAAccount{Resource: count.resource, NUMA: count.numa, HeldElsewhere: count.heldElsewhere}
			if state.Allocatable != nil && !count.allocatableUnknown {
				account.Allocatable = &count.allocatable
			}
			if !count.assignedUnknown {
				account.Assigned = &count.assigned
			}
			if account.Allocatable != nil && account.Assigned != nil && !count.freeUnknown {
				account.Free = &count.free
			}
			state.NUMA = append(state.NUMA, account)
		}
	}
	slices.SortFunc(state.NUMA, func(a, b snapshot.NUMAAccount) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), a.NUMA.Compare(b.NUMA))
	})
}

// managerState returns a manager's state file, unless it is stale and the kubelet's list is not.
func managerState(in *polldata.Inputs, role polldata.Role) *snapshot.CheckpointContents {
	if in.Listing.Fresh {
		return in.Contents[role].IfFresh()
	}
	return in.Contents[role].Value
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
