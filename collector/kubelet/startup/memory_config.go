package startup

import (
	"strconv"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// memorySettingsFault says why the memory manager will not start whatever its state file holds.
// It follows NewManager and validateReservedMemory in pkg/kubelet/cm/memorymanager/memory_manager.go.
func (s nextStart) memorySettingsFault() string {
	if s.changes(MemoryPolicy) && s.settings[MemoryPolicy] == OtherValue {
		return "memoryManagerPolicy is neither None nor Static"
	}
	if s.settings[MemoryPolicy] != "Static" ||
		!s.changes(MemoryPolicy, ReservedMemory, KubeMemory, SystemMemory, EvictionMemory) {
		return ""
	}
	reserved, hasReserved := s.settings.Sum(ReservedMemoryTotal)
	needed, hasNeeded := s.settings.Sum(KubeMemory, SystemMemory, EvictionMemory)
	if !hasReserved || !hasNeeded || reserved == needed {
		return ""
	}
	return "reservedMemory adds up to " + exactBytes(reserved) + ", and must equal the " + exactBytes(needed) + " of kubeReserved, systemReserved and evictionHard"
}

// memoryStateConflict says why the memory manager will refuse its state file.
// It follows areMachineStatesEqual in pkg/kubelet/cm/memorymanager/policy_static.go.
func (s nextStart) memoryStateConflict(state *snapshot.CheckpointContents) string {
	switch {
	case s.changes(MemoryPolicy):
		return policyConflict(MemoryPolicy, s.settings)
	case s.changes(ReservedMemory) && len(state.ReservedByNode) > 0:
		return "reservedMemory will differ from the reservations that the file was written with"
	default:
		return ""
	}
}

// memoryCaveat names the sum that the Static policy needs, unless memorySettingsFault could check it.
func (s nextStart) memoryCaveat() string {
	_, isKnown := s.settings.Sum(ReservedMemoryTotal, KubeMemory, SystemMemory, EvictionMemory)
	if isKnown || s.settings[MemoryPolicy] != "Static" {
		return ""
	}
	return "First check that reservedMemory adds up to the memory of kubeReserved, systemReserved and evictionHard."
}

// exactBytes never rounds, since the two sums must match to the byte.
func exactBytes(bytes int64) string {
	if bytes%(1<<20) == 0 {
		return strconv.FormatInt(bytes>>20, 10) + "Mi"
	}
	return strconv.FormatInt(bytes, 10) + " bytes"
}
