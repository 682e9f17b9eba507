package cgroup

import (
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// memoryUse returns nil where the usage cannot be read.
func (r *fileReader) memoryUse(dir string, unified bool) *snapshot.MemoryUse {
	total, peak, anonymous, shared, files := "memory.current", "memory.peak", "anon", "shmem", "file"
	if !unified {
		total, peak, anonymous, shared, files = "memory.usage_in_bytes", "memory.max_usage_in_bytes", "total_rss", "total_shmem", "total_cache"
	}
	use := &snapshot.MemoryUse{Total: r.number(file{dir, total}), Peak: r.number(file{dir, peak})}
	stat := r.read(file{dir, "memory.stat"})
	var hasAnonymous bool
	use.Anonymous, hasAnonymous = input.KeyedNumber(stat, anonymous)
	use.Shared, _ = input.KeyedNumber(stat, shared)
	use.Cache, _ = input.KeyedNumber(stat, files)
	use.Cache = max(use.Cache-use.Shared, 0) // the kernel counts memory-backed files as page cache
	if use.Total == 0 || !hasAnonymous {
		return nil
	}
	const mebibyte = 1 << 20
	for _, bytes := range [...]*int64{&use.Total, &use.Anonymous, &use.Shared, &use.Cache, &use.Peak} {
		*bytes = (*bytes + mebibyte - 1) / mebibyte * mebibyte
	}
	return use
}

// counters reads what tells of a limit that is too low. Under crun the quota that throttles is the innermost cgroup's.
func (r *Reader) counters(group *group) (read polldata.Counters) {
	events := "memory.events"
	if !r.layout.unified {
		events = "memory.oom_control"
	}
	for _, dir := range group.directories {
		stat := r.files.read(file{dir.cpu, "cpu.stat"})
		periods, hasPeriods := input.KeyedNumber(stat, "nr_periods")
		if throttled, _ := input.KeyedNumber(stat, "nr_throttled"); hasPeriods && throttled >= read.Throttled {
			read.Periods, read.Throttled, read.HasPeriods = periods, throttled, true
		}
		kills, hasKills := input.KeyedNumber(r.files.read(file{dir.memory, events}), "oom_kill")
		read.OOMKills, read.HasOOMKills = max(read.OOMKills, kills), read.HasOOMKills || hasKills
	}
	return read
}
