package findings

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// nextStart is the configuration that the kubelet will next start with. Its checks follow the kubelet's own.
type nextStart struct {
	// settings lacks those that cannot be told.
	settings polldata.Settings
	// changed has the settings that come from config.yaml, and are not known to be the running kubelet's too.
	changed map[polldata.Setting]bool
}

// predictNextStart lets the file decide a setting unless something shows that a flag or a drop-in file does.
func predictNextStart(file polldata.ConfigFile, running polldata.Settings) nextStart {
	next := nextStart{maps.Clone(running), map[polldata.Setting]bool{}}
	for setting, byDefault := range polldata.DefaultSettings() {
		value := cmp.Or(file.Settings[setting], byDefault)
		ran, isKnown := running[setting]
		_, fileDecides := file.EverSet[setting]
		if file.AtStart != nil {
			atStart := cmp.Or(file.AtStart[setting], byDefault)
			fileDecides = value != atStart && (!isKnown || ran == atStart)
		}
		if fileDecides && (!isKnown || value != ran) {
			next.settings[setting], next.changed[setting] = value, true
		}
	}
	return next
}

func (s nextStart) changes(settings ...polldata.Setting) bool {
	return slices.ContainsFunc(settings, func(setting polldata.Setting) bool { return s.changed[setting] })
}

// runningSettings is what the last kubelet ran with. Its state files show some of that, and can be newer than its answer.
func runningSettings(n *node) polldata.Settings {
	running := polldata.Settings{}
	maps.Copy(running, n.Config.Value.RunningSettings)
	if state := n.Contents[polldata.CPUFile].Value; state != nil {
		running[polldata.CPUPolicy] = state.Policy
		if hasSharedPool(state) && n.Topology.Value != nil {
			running[polldata.StrictCPUs] = strconv.FormatBool(!cpusLeftOut(state, n.Topology.Value).IsEmpty())
		}
	}
	if state := n.Contents[polldata.MemoryFile].Value; state != nil {
		if running[polldata.MemoryPolicy] = state.Policy; len(state.ReservedByNode) > 0 {
			running.SetReservedMemory(state.ReservedByNode)
		}
	}
	return running
}

// hasSharedPool is false under the policy none, and for a new file, which the kubelet fills.
func hasSharedPool(state *snapshot.CheckpointContents) bool {
	return state.SharedPool != nil && !state.SharedPool.IsEmpty()
}

// cpusLeftOut are the reserved ones under strict reservation. Otherwise a sound file has every CPU.
func cpusLeftOut(state *snapshot.CheckpointContents, topology *polldata.Topology) snapshot.IDSet {
	return topology.Online.Without(*state.SharedPool).Without(state.AssignedCPUs())
}

// cpuSettingsFault says why the CPU manager will not start whatever its state file holds.
func (s nextStart) cpuSettingsFault(topology *polldata.Topology) string {
	if s.changes(polldata.CPUPolicy) && s.settings[polldata.CPUPolicy] == polldata.OtherValue {
		return "cpuManagerPolicy is neither none nor static"
	}
	if topology == nil || !s.changes(polldata.CPUPolicy, polldata.ReservedCPUs, polldata.KubeCPU, polldata.SystemCPU) {
		return ""
	}
	reserved, count := s.reservedCPUs(topology)
	if offline := reserved.Without(topology.Online); !offline.IsEmpty() {
		return "reservedSystemCPUs has CPUs " + words.CPUs(offline) + ", which are not online on this machine"
	}
	if count == 0 && s.settings[polldata.CPUPolicy] == "static" {
		return "the static CPU policy needs some reserved CPU, and there is none"
	}
	return ""
}

// cpuStateConflict says why the CPU manager will refuse its state file.
func (s nextStart) cpuStateConflict(state *snapshot.CheckpointContents, topology *polldata.Topology) string {
	if s.changes(polldata.CPUPolicy) {
		return policyConflict(polldata.CPUPolicy, s.settings)
	}
	if !hasSharedPool(state) || topology == nil {
		return ""
	}
	isStrict := s.settings[polldata.StrictCPUs] == "true"
	if s.changes(polldata.StrictCPUs) {
		return "strict-cpu-reservation will be " + s.settings[polldata.StrictCPUs] + ", and the file was written with it " + strconv.FormatBool(!isStrict)
	}
	if !s.changes(polldata.ReservedCPUs, polldata.KubeCPU, polldata.SystemCPU) {
		return ""
	}
	reserved, count := s.reservedCPUs(topology)
	if before := cpusLeftOut(state, topology); isStrict && count >= 0 && (count != before.Size() || !reserved.IsSubsetOf(before)) {
		return "the strictly reserved CPUs will no longer be " + words.CPUs(before)
	}
	if pinned := reserved.Within(state.AssignedCPUs()); !pinned.IsEmpty() {
		return "the reserved CPUs will be " + words.CPUs(reserved) + ", and the file has " + words.CPUs(pinned) + " pinned"
	}
	return ""
}

// cpuCaveat names what a change to the static policy needs, unless the next start is known to have it.
func (s nextStart) cpuCaveat() string {
	millicores, _ := s.settings.Sum(polldata.KubeCPU, polldata.SystemCPU)
	if !s.changes(polldata.CPUPolicy) || s.settings[polldata.CPUPolicy] != "static" || s.settings[polldata.ReservedCPUs] != "" || millicores > 0 {
		return ""
	}
	return " The static policy also needs some reserved CPU."
}

// reservedCPUs returns an empty set where it cannot tell which they are, and a count of -1 where it cannot tell how many.
func (s nextStart) reservedCPUs(topology *polldata.Topology) (cpus snapshot.IDSet, count int) {
	list, isKnown := s.settings[polldata.ReservedCPUs]
	if list != "" {
		cpus, _ = snapshot.ParseIDSet(list) // the reader wrote it
		return cpus, cpus.Size()
	}
	millicores, hasAmounts := s.settings.Sum(polldata.KubeCPU, polldata.SystemCPU)
	if !isKnown || !hasAmounts {
		return cpus, -1
	}
	if count = int((millicores + 999) / 1000); s.settings[polldata.PacksCPUs] == "true" {
		cpus = firstCPUs(topology.CPUs, count)
	}
	return cpus, count
}

// firstCPUs returns the CPUs that the kubelet reserves when it is given only an amount: the lowest cores of the lowest
// NUMA nodes. It returns none for a machine whose nodes or cores differ in size, where the kubelet has another order.
func firstCPUs(all []snapshot.CPU, count int) snapshot.IDSet {
	perNode, perCore := map[string]int{}, map[int]int{}
	for _, cpu := range all {
		perNode[cpu.NUMA.String()]++
		perCore[cpu.Core]++
	}
	if len(slices.Compact(slices.Collect(maps.Values(perNode)))) != 1 || len(slices.Compact(slices.Collect(maps.Values(perCore)))) != 1 {
		return snapshot.IDSet{}
	}
	ordered := slices.SortedFunc(slices.Values(all), func(a, b snapshot.CPU) int { return cmp.Or(a.NUMA.Compare(b.NUMA), a.Core-b.Core, a.ID-b.ID) })
	var ids []int
	for _, cpu := range ordered[:min(count, len(ordered))] {
		ids = append(ids, cpu.ID)
	}
	return snapshot.NewIDSet(ids...)
}

// memorySettingsFault says why the memory manager will not start whatever its state file holds.
func (s nextStart) memorySettingsFault() string {
	if s.changes(polldata.MemoryPolicy) && s.settings[polldata.MemoryPolicy] == polldata.OtherValue {
		return "memoryManagerPolicy is neither None nor Static"
	}
	if s.settings[polldata.MemoryPolicy] != "Static" ||
		!s.changes(polldata.MemoryPolicy, polldata.ReservedMemory, polldata.KubeMemory, polldata.SystemMemory, polldata.EvictionMemory) {
		return ""
	}
	reserved, hasReserved := s.settings.Sum(polldata.ReservedMemoryTotal)
	needed, hasNeeded := s.settings.Sum(polldata.KubeMemory, polldata.SystemMemory, polldata.EvictionMemory)
	if !hasReserved || !hasNeeded || reserved == needed {
		return ""
	}
	return "reservedMemory adds up to " + exactBytes(reserved) + ", and must equal the " + exactBytes(needed) + " of kubeReserved, systemReserved and evictionHard"
}

// memoryStateConflict says why the memory manager will refuse its state file.
func (s nextStart) memoryStateConflict(state *snapshot.CheckpointContents) string {
	switch {
	case s.changes(polldata.MemoryPolicy):
		return policyConflict(polldata.MemoryPolicy, s.settings)
	case s.changes(polldata.ReservedMemory) && len(state.ReservedByNode) > 0:
		return "reservedMemory will differ from the reservations that the file was written with"
	default:
		return ""
	}
}

// memoryCaveat names the sum that the Static policy needs, unless memorySettingsFault could check it.
func (s nextStart) memoryCaveat() string {
	_, isKnown := s.settings.Sum(polldata.ReservedMemoryTotal, polldata.KubeMemory, polldata.SystemMemory, polldata.EvictionMemory)
	if isKnown || s.settings[polldata.MemoryPolicy] != "Static" {
		return ""
	}
	return " First check that reservedMemory adds up to the memory of kubeReserved, systemReserved and evictionHard."
}

func policyConflict(policy polldata.Setting, next polldata.Settings) string {
	return string(policy) + " will be " + next[policy] + ", and the file was written under another policy"
}

// exactBytes never rounds, since the two sums must match to the byte.
func exactBytes(bytes int64) string {
	if bytes%(1<<20) == 0 {
		return strconv.FormatInt(bytes>>20, 10) + "Mi"
	}
	return strconv.FormatInt(bytes, 10) + " bytes"
}
