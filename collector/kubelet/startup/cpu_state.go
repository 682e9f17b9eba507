package startup

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// CPUFileRefusal judges the static policy's state file on its own.
// It follows validateState in pkg/kubelet/cm/cpumanager/policy_static.go.
func CPUFileRefusal(sharedPool, assigned snapshot.IDSet) string {
	if both := assigned.Within(sharedPool); !both.IsEmpty() {
		return fmt.Sprintf("CPUs %.80s are both pinned and in the shared pool", both)
	}
	if sharedPool.IsEmpty() && !assigned.IsEmpty() {
		return "the shared pool is empty"
	}
	return ""
}

// CPUStateRefusal also holds the file to the machine's CPUs.
// It follows validateState in pkg/kubelet/cm/cpumanager/policy_static.go.
func (n Node) CPUStateRefusal() string {
	state := n.CPUState
	if state == nil {
		return ""
	}
	if state.Refusal != "" || !hasSharedPool(state) || n.Machine == nil {
		return state.Refusal
	}
	inFile := state.SharedPool.With(state.AssignedCPUs())
	if foreign := inFile.Without(n.Machine.Online); !foreign.IsEmpty() {
		return "it has CPUs " + words.CPUs(foreign) + ", which are not online on this machine"
	}
	missing := n.Machine.Online.Without(inFile)
	if missing.IsEmpty() {
		return ""
	}
	// Strict reservation leaves all of the reserved CPUs out of the file, and otherwise it has them all.
	if !n.AllocatableCPUs.IsEmpty() {
		reserved := n.Machine.Online.Without(n.AllocatableCPUs)
		lacking := missing.Within(reserved)
		if lacking.IsEmpty() || lacking.Same(reserved) {
			return ""
		}
		return "it lacks CPUs " + words.CPUs(lacking) + " of this machine"
	}
	// Only a running kubelet says which CPUs are reserved. They are seldom the last, where a larger machine adds its own.
	areLast := slices.Min(missing.List()) > slices.Max(inFile.List())
	if !n.KubeletAnswers && areLast && !n.isStrictlyReserved(missing) {
		return "it lacks CPUs " + words.CPUs(missing) + " of this machine, which is right only if they are strictly reserved"
	}
	return ""
}

// isStrictlyReserved reports whether config.yaml keeps exactly these CPUs out of the state file.
func (n Node) isStrictlyReserved(cpus snapshot.IDSet) bool {
	return n.Config.Settings[StrictCPUs] == "true" && n.Config.Settings[ReservedCPUs] == cpus.String()
}

// hasSharedPool is false under the policy none, and for a new file, which the kubelet fills.
func hasSharedPool(state *snapshot.CheckpointContents) bool {
	return state.SharedPool != nil && !state.SharedPool.IsEmpty()
}

// cpusLeftOut are the reserved ones under strict reservation. Otherwise a sound file has every CPU.
func cpusLeftOut(state *snapshot.CheckpointContents, machine *Machine) snapshot.IDSet {
	return machine.Online.Without(*state.SharedPool).Without(state.AssignedCPUs())
}
