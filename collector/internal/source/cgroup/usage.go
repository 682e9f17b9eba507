package cgroup

import (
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
