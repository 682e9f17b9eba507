package findings

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// unbalancedWait is for the memory manager's accounts, which each admission leaves unbalanced for a moment.
const unbalancedWait = 10 * time.Second

// RefusedStates finds the intact state files that the kubelet's own validation will refuse at its next start.
func (n *node) RefusedStates() (found []suspect) {
	if file := n.Contents[polldata.CPUFile].Value; file != nil {
		if because := cpuStateRefusal(n, file); because != "" {
			found = append(found, refusedState(file.File, because, 0))
		}
	}
	if file := n.Contents[polldata.MemoryFile].Value; file != nil {
		if because := memoryStateRefusal(n, file); because != "" {
			found = append(found, refusedState(file.File, because, 0))
		} else if file.RefusalMayPass {
			found = append(found, refusedState(file.File, file.Refusal, unbalancedWait))
		}
	}
	return found
}

func refusedState(file, because string, wait time.Duration) suspect {
	return suspect{wait: wait, Finding: ofNode(file, snapshot.Finding{
		Kind: snapshot.KindStateRefused, Title: "the kubelet will not start on it", Explanation: words.ExplainRefusal(because),
	})}
}

func cpuStateRefusal(n *node, file *snapshot.CheckpointContents) string {
	topology := n.Topology.Value
	if file.Refusal != "" || file.SharedPool == nil || file.SharedPool.IsEmpty() || topology == nil {
		return file.Refusal
	}
	inFile := file.SharedPool.With(file.AssignedCPUs())
	if foreign := inFile.Without(topology.Online); !foreign.IsEmpty() {
		return "it has CPUs " + words.CPUs(foreign) + ", which are not online on this machine"
	}
	missing := topology.Online.Without(inFile)
	if missing.IsEmpty() {
		return ""
	}
	// Strict reservation leaves all of the reserved CPUs out of the file, and otherwise it has them all.
	if allocatable := n.State.Allocatable; allocatable != nil && !allocatable.CPUs.IsEmpty() {
		reserved := topology.Online.Without(allocatable.CPUs)
		if lacking := missing.Within(reserved); !lacking.IsEmpty() && !lacking.Same(reserved) {
			return "it lacks CPUs " + words.CPUs(lacking) + " of this machine"
		}
		return ""
	}
	// Only a running kubelet says which CPUs are reserved. They are seldom the last, where a larger machine adds its own.
	if n.Listing.Value == nil && !n.isStrictlyReserved(missing) && slices.Min(missing.List()) > slices.Max(inFile.List()) {
		return "it lacks CPUs " + words.CPUs(missing) + " of this machine, which is right only if they are strictly reserved"
	}
	return ""
}

// isStrictlyReserved reports whether config.yaml keeps exactly these CPUs out of the state file.
func (n *node) isStrictlyReserved(cpus snapshot.IDSet) bool {
	config := n.Config.Value
	return config != nil && config.File.Settings[polldata.StrictCPUs] == "true" && config.File.Settings[polldata.ReservedCPUs] == cpus.String()
}

func memoryStateRefusal(n *node, file *snapshot.CheckpointContents) string {
	if file.Refusal != "" && !file.RefusalMayPass {
		return file.Refusal
	}
	topology := n.Topology.Value
	if topology == nil || topology.Nodes.IsEmpty() || file.Policy != "Static" || len(file.TotalByNode) == 0 {
		return ""
	}
	var nodes snapshot.IDSet
	for _, recorded := range file.TotalByNode {
		nodes = nodes.With(recorded.NUMA)
		i := slices.IndexFunc(topology.TotalMemory, func(now snapshot.MemoryBlock) bool {
			return now.Resource == recorded.Resource && now.NUMA.Same(recorded.NUMA)
		})
		if i >= 0 && topology.TotalMemory[i].Bytes != recorded.Bytes {
			return fmt.Sprintf("it gives NUMA node %s %s of %s, and the kernel now has %s", recorded.NUMA,
				words.Amount(snapshot.MemoryLimit, cmp.Or(snapshot.Amount(recorded.Bytes), snapshot.Unset)), recorded.Resource,
				words.Amount(snapshot.MemoryLimit, cmp.Or(snapshot.Amount(topology.TotalMemory[i].Bytes), snapshot.Unset)))
		}
	}
	withCPUs := snapshot.Holding{CPUs: topology.Online}.NUMANodes(topology.CPUs)
	if !nodes.IsSubsetOf(topology.Nodes) || !withCPUs.IsSubsetOf(nodes) {
		return "it has NUMA nodes " + words.CPUs(nodes) + ", and this machine has " + words.CPUs(topology.Nodes)
	}
	return ""
}
