package cgroup

import (
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// readCounters reads those of the watched pods when they are due, and those of a pod that is asked to resize at once.
func (r *Reader) readCounters(targets []Target, focus polldata.Focus, quietAreDue bool) map[string]polldata.Counters {
	read := make(map[string]polldata.Counters, len(r.last.Counters))
	for _, target := range targets {
		pod := r.groups[target.NodeUID]
		if pod == nil {
			continue
		}
		// What a pod's status tells of, such as a kill, is judged by the counters, which must not be the older.
		hasChanged := pod.countedPod != target.Pod
		wanted := focus.Watched[target.NodeUID]
		if target.IsResizing && hasChanged {
			wanted = polldata.Resources{CPU: true, Memory: true}
		}
		isDue := hasChanged || wanted != pod.counted || quietAreDue || focus.Resizing[target.NodeUID]
		pod.countedPod = target.Pod
		pod.counted = wanted
		if wanted.CPU || wanted.Memory {
			r.addCounters(read, target, wanted, isDue)
		}
	}
	return read
}

// addCounters takes those of a pod and of its containers together, since they are compared.
func (r *Reader) addCounters(read map[string]polldata.Counters, target Target, wanted polldata.Resources, isDue bool) {
	for _, id := range append([]string{target.NodeUID}, target.RuntimeIDs...) {
		group := r.groups[id]
		if group == nil {
			continue
		}
		counters, isKnown := r.last.Counters[id]
		if isDue || !isKnown {
			counters = polldata.Counters{}
			if wanted.CPU {
				r.addCPUCounters(&counters, group)
			}
			if wanted.Memory {
				r.addMemoryCounters(&counters, group)
			}
			if counters.HasLimitHits && id == target.NodeUID && target.Pod.Sizes.Desired[snapshot.MemoryLimit].IsSet() {
				events := r.files.read(file{group.directories[0].memory, "memory.events.local"})
				counters.OwnLimitHits, counters.HasOwnLimitHits = input.KeyedNumber(events, "oom")
			}
		}
		read[id] = counters
	}
}

// addCPUCounters takes the most throttled of a group's directories. Under crun that is the innermost.
func (r *Reader) addCPUCounters(counters *polldata.Counters, group *group) {
	for _, dir := range group.directories {
		stat := r.files.read(file{dir.cpu, "cpu.stat"})
		periods, hasPeriods := input.KeyedNumber(stat, "nr_periods")
		throttled, _ := input.KeyedNumber(stat, "nr_throttled")
		if hasPeriods && throttled >= counters.Throttled {
			counters.Periods = periods
			counters.Throttled = throttled
			counters.HasPeriods = true
		}
	}
	if r.layout.unified {
		counters.CPUPressure = r.files.pressure(group.directories[0].cpu, "cpu.pressure")
	}
}

// addMemoryCounters reads a group's outermost directory on cgroup v2, which counts those below it.
func (r *Reader) addMemoryCounters(counters *polldata.Counters, group *group) {
	if r.layout.unified {
		dir := group.directories[0].memory
		events := r.files.read(file{dir, "memory.events"})
		counters.OOMKills, counters.HasOOMKills = input.KeyedNumber(events, "oom_kill")
		counters.LimitHits, counters.HasLimitHits = input.KeyedNumber(events, "oom")
		counters.MemoryPressure = r.files.pressure(dir, "memory.pressure")
		return
	}
	for _, dir := range group.directories {
		kills, hasKills := input.KeyedNumber(r.files.read(file{dir.memory, "memory.oom_control"}), "oom_kill")
		counters.OOMKills += kills
		counters.HasOOMKills = counters.HasOOMKills || hasKills
	}
}
