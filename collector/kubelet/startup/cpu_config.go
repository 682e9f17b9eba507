package startup

import (
	"strconv"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// cpuSettingsFault says why the CPU manager will not start whatever its state file holds.
// It follows NewManager in pkg/kubelet/cm/cpumanager/cpu_manager.go, and getReservedCPUs in cmd/kubelet/app/server.go.
func (s nextStart) cpuSettingsFault(machine *Machine) string {
	if s.changes(CPUPolicy) && s.settings[CPUPolicy] == OtherValue {
		return "cpuManagerPolicy is neither none nor static"
	}
	if machine == nil || !s.changes(CPUPolicy, ReservedCPUs, KubeCPU, SystemCPU) {
		return ""
	}
	reserved, count := s.reservedCPUs(machine)
	if offline := reserved.Without(machine.Online); !offline.IsEmpty() {
		return "reservedSystemCPUs has CPUs " + words.CPUs(offline) + ", which are not online on this machine"
	}
	if count == 0 && s.settings[CPUPolicy] == "static" {
		return "the static CPU policy needs some reserved CPU, and there is none"
	}
	return ""
}

// cpuStateConflict says why the CPU manager will refuse its state file.
// It follows validateState in pkg/kubelet/cm/cpumanager/policy_static.go.
func (s nextStart) cpuStateConflict(state *snapshot.CheckpointContents, machine *Machine) string {
	if s.changes(CPUPolicy) {
		return policyConflict(CPUPolicy, s.settings)
	}
	if !hasSharedPool(state) || machine == nil {
		return ""
	}
	isStrict := s.settings[StrictCPUs] == "true"
	if s.changes(StrictCPUs) {
		return "strict-cpu-reservation will be " + s.settings[StrictCPUs] + ", and the file was written with it " + strconv.FormatBool(!isStrict)
	}
	if !s.changes(ReservedCPUs, KubeCPU, SystemCPU) {
		return ""
	}
	reserved, count := s.reservedCPUs(machine)
	before := cpusLeftOut(state, machine)
	if isStrict && count >= 0 && (count != before.Size() || !reserved.IsSubsetOf(before)) {
		return "the strictly reserved CPUs will no longer be " + words.CPUs(before)
	}
	if pinned := reserved.Within(state.AssignedCPUs()); !pinned.IsEmpty() {
		return "the reserved CPUs will be " + words.CPUs(reserved) + ", and the file has " + words.CPUs(pinned) + " pinned"
	}
	return ""
}

// cpuCaveat names what a change to the static policy needs, unless the next start is known to have it.
func (s nextStart) cpuCaveat() string {
	millicores, _ := s.settings.Sum(KubeCPU, SystemCPU)
	if !s.changes(CPUPolicy) || s.settings[CPUPolicy] != "static" || s.settings[ReservedCPUs] != "" || millicores > 0 {
		return ""
	}
	return "The static policy also needs some reserved CPU."
}

// reservedCPUs returns an empty set where it cannot tell which they are, and a count of -1 where it cannot tell how many.
func (s nextStart) reservedCPUs(machine *Machine) (cpus snapshot.IDSet, count int) {
	list, isKnown := s.settings[ReservedCPUs]
	if list != "" {
		cpus, _ = snapshot.ParseIDSet(list) // the reader wrote it
		return cpus, cpus.Size()
	}
	millicores, hasAmounts := s.settings.Sum(KubeCPU, SystemCPU)
	if !isKnown || !hasAmounts {
		return cpus, -1
	}
	count = int((millicores + 999) / 1000)
	if s.settings[PacksCPUs] == "true" {
		cpus = admission.FirstCPUs(machine.CPUs, count)
	}
	return cpus, count
}
