package cgroup

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// countersAfterRequest has the counters read from the first poll of a resize on, before the stages have asked for them.
const countersAfterRequest = 10 * time.Second

// readCounters reads those of the watched pods when they are due, and those of a pod that is asked to resize at once.
func (r *Reader) readCounters(now time.Time, pods []*polldata.Pod, focus polldata.Focus) map[string]polldata.Counters {
	quietAreDue := r.quietCounters.Advance(now)
	read := make(map[string]polldata.Counters, len(r.last.Counters))
	for _, pod := range pods {
		group := r.groups[pod.NodeUID]
		if group == nil {
			continue
		}
		// What a pod's status tells of, such as a kill, is judged by the counters, which must not be the older.
		hasChanged := group.countedPod != pod
		wanted := focus.Watched[pod.NodeUID]
		if hasChanged && now.Sub(pod.Status.ResizeAskedAt).Abs() < countersAfterRequest {
			wanted = polldata.Resources{CPU: true, Memory: true}
		}
		isDue := hasChanged || wanted != group.counted || quietAreDue || focus.Resizing[pod.NodeUID]
		group.countedPod = pod
		group.counted = wanted
		if !wanted.CPU && !wanted.Memory {
			continue
		}
		// Those of a pod and of its containers are taken together, since they are compared.
		r.addCounters(read, pod.NodeUID, wanted, isDue)
		for i := range pod.Containers {
			r.addCounters(read, pod.Containers[i].RuntimeID, wanted, isDue)
		}
	}
	return read
}

func (r *Reader) addCounters(read map[string]polldata.Counters, id string, wanted polldata.Resources, isDue bool) {
	group := r.groups[id]
	if group == nil {
		return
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
	}
	read[id] = counters
}

// addCPUCounters takes the most throttled of a group's directories. Under crun that is the innermost.
func (r *Reader) addCPUCounters(counters *polldata.Counters, group *group) {
	for _, dir := range group.directories {
		stat := r.files.read(dir.cpu, "cpu.stat")
		periods, hasPeriods := input.KeyedNumber(stat, "nr_periods")
		throttled, _ := input.KeyedNumber(stat, "nr_throttled")
		if hasPeriods && throttled >= counters.Throttled {
			counters.Periods = periods
			counters.Throttled = throttled
			counters.HasPeriods = true
		}
	}
	if r.layout.unified {
		counters.CPUPressure = r.pressure(group.directories[0].cpu, "cpu.pressure")
	}
}

// addMemoryCounters reads a group's outermost directory on cgroup v2, which counts those below it.
func (r *Reader) addMemoryCounters(counters *polldata.Counters, group *group) {
	if r.layout.unified {
		dir := group.directories[0].memory
		events := r.files.read(dir, "memory.events")
		counters.OOMKills, counters.HasOOMKills = input.KeyedNumber(events, "oom_kill")
		counters.LimitHits, counters.HasLimitHits = input.KeyedNumber(events, "oom")
		if counters.HasLimitHits && !group.isContainer && group.pod.Sizes.Desired[snapshot.MemoryLimit].IsSet() {
			counters.OwnLimitHits, counters.HasOwnLimitHits = input.KeyedNumber(r.files.read(dir, "memory.events.local"), "oom")
		}
		counters.MemoryPressure = r.pressure(dir, "memory.pressure")
		return
	}
	for _, dir := range group.directories {
		kills, hasKills := input.KeyedNumber(r.files.read(dir.memory, "memory.oom_control"), "oom_kill")
		counters.OOMKills += kills
		counters.HasOOMKills = counters.HasOOMKills || hasKills
	}
}

// pressure is unknown where the kernel has the accounting off. The file is then absent or fails to read, which is no
// failure of the source.
func (r *Reader) pressure(dir, name string) polldata.Pressure {
	text, _ := r.files.Read(dir, name)
	return parsePressure(text)
}
