package startup

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// MemoryFile is what the Static policy's state file must agree with itself on.
type MemoryFile struct {
	Accounts map[int]MemoryAccount
	// Blocks are those of every container. The first that is at fault is the one named.
	Blocks []MemoryBlock
	// HasPodEntries is set if a pod has an assignment of its own, which stands in for its containers'.
	HasPodEntries bool
}

// MemoryAccount is one NUMA node's totals.
type MemoryAccount struct {
	Assignments int
	// Group is the NUMA nodes with which it is used.
	Group snapshot.IDSet
	// Pinned has bytes for each resource that the NUMA node has.
	Pinned map[string]uint64
}

// MemoryBlock is memory that one container has pinned.
type MemoryBlock struct {
	NUMA     []int
	Resource string
	Bytes    uint64
}

// Refusal judges the file on its own. The fault may pass where the kubelet has written its totals and not yet its entries.
// It follows validateState in pkg/kubelet/cm/memorymanager/policy_static.go.
func (f MemoryFile) Refusal() (because string, mayPass bool) {
	groups := map[int]snapshot.IDSet{}
	for _, block := range f.Blocks {
		group := snapshot.NewIDSet(block.NUMA...)
		for _, id := range block.NUMA {
			if _, isListed := f.Accounts[id].Pinned[block.Resource]; !isListed {
				return fmt.Sprintf("a container has memory on NUMA node %d that the file does not list", id), false
			}
			if other, found := groups[id]; found && !other.Same(group) {
				return fmt.Sprintf("memory is pinned to the overlapping groups of NUMA nodes %.80s and %.80s", other, group), false
			}
			groups[id] = group
		}
	}
	if f.HasPodEntries || f.balances(groups) {
		return "", false
	}
	return "the NUMA nodes' accounts do not match the containers' entries", true
}

func (f MemoryFile) balances(groups map[int]snapshot.IDSet) bool {
	blocksOn := map[int]int{}
	unaccounted := map[string]uint64{}
	for _, block := range f.Blocks {
		unaccounted[block.Resource] += block.Bytes
		for _, id := range block.NUMA {
			blocksOn[id]++
		}
	}
	for id, account := range f.Accounts {
		group := groups[id].With(snapshot.NewIDSet(id)) // a NUMA node with no entry is a group of its own
		if account.Assignments != blocksOn[id] || !account.Group.Same(group) {
			return false
		}
		for resource, bytes := range account.Pinned {
			unaccounted[resource] -= bytes
		}
	}
	for _, bytes := range unaccounted {
		if bytes != 0 {
			return false
		}
	}
	return true
}

// MemoryStateRefusal also holds the file to the machine's memory. It leaves out a fault that may pass.
// It follows areMachineStatesEqual in pkg/kubelet/cm/memorymanager/policy_static.go.
func (n Node) MemoryStateRefusal() string {
	state, machine := n.MemoryState, n.Machine
	if state == nil {
		return ""
	}
	if state.Refusal != "" && !state.RefusalMayPass {
		return state.Refusal
	}
	if machine == nil || machine.Nodes.IsEmpty() || state.Policy != "Static" || len(state.TotalByNode) == 0 {
		return ""
	}
	var inFile snapshot.IDSet
	for _, recorded := range state.TotalByNode {
		inFile = inFile.With(recorded.NUMA)
		i := slices.IndexFunc(machine.TotalMemory, func(now snapshot.MemoryBlock) bool {
			return now.Resource == recorded.Resource && now.NUMA.Same(recorded.NUMA)
		})
		if i >= 0 && machine.TotalMemory[i].Bytes != recorded.Bytes {
			return fmt.Sprintf("it gives NUMA node %s %s of %s, and the kernel now has %s",
				recorded.NUMA, amountOf(recorded), recorded.Resource, amountOf(machine.TotalMemory[i]))
		}
	}
	withCPUs := snapshot.Holding{CPUs: machine.Online}.NUMANodes(machine.CPUs)
	if !inFile.IsSubsetOf(machine.Nodes) || !withCPUs.IsSubsetOf(inFile) {
		return "it has NUMA nodes " + words.CPUs(inFile) + ", and this machine has " + words.CPUs(machine.Nodes)
	}
	return ""
}

func amountOf(block snapshot.MemoryBlock) string {
	return words.Amount(snapshot.MemoryLimit, cmp.Or(snapshot.Amount(block.Bytes), snapshot.Unset))
}
