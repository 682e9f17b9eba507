package cgroup

import (
	"errors"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// settings reads a cgroup. It returns nil for one that has gone.
func (r *Reader) settings(group *group, withMemoryUse bool) *snapshot.Cgroup {
	var read snapshot.Cgroup
	for _, dir := range group.directories {
		read.Limits[snapshot.CPULimit] = tighter(read.Limits[snapshot.CPULimit], r.cpuLimit(dir))
		read.Limits[snapshot.MemoryLimit] = tighter(read.Limits[snapshot.MemoryLimit], r.memoryLimit(dir))
	}
	if read.Limits == (snapshot.Size{}) {
		return nil
	}
	if withMemoryUse {
		read.Memory = r.files.memoryUse(group.dirs.Memory, r.layout.unified)
	}
	read.MemoryHigh = r.memoryHigh(group)
	if !group.isContainer {
		return &read
	}
	outermost, innermost := group.directories[0], group.directories[len(group.directories)-1]
	read.CPUs = r.cpus(innermost)
	if r.layout.unified {
		read.MemoryNodes = r.files.idSet(file{innermost.cpuset, "cpuset.mems.effective"})
		read.CPUWeight = r.files.number(file{outermost.cpu, "cpu.weight"})
	} else {
		read.MemoryNodes = r.files.idSet(file{innermost.cpuset, "cpuset.effective_mems"})
		read.CPUShares = r.files.number(file{outermost.cpu, "cpu.shares"})
	}
	if !slices.ContainsFunc(read.Limits[:], snapshot.Amount.IsSet) {
		read.HasProcesses = r.hasProcesses(innermost)
	}
	return &read
}

func (r *Reader) cpuLimit(dir directory) snapshot.Amount {
	if r.layout.unified {
		return r.files.limit(file{dir.cpu, "cpu.max"}, parseCPUMax)
	}
	period := slices.Clone(r.files.read(file{dir.cpu, "cpu.cfs_period_us"}))
	if period == nil {
		return snapshot.Unknown
	}
	return r.files.limit(file{dir.cpu, "cpu.cfs_quota_us"}, func(quota []byte) (snapshot.Amount, error) {
		return parseCPULimit(quota, period)
	})
}

func (r *Reader) memoryLimit(dir directory) snapshot.Amount {
	if r.layout.unified {
		return r.files.limit(file{dir.memory, "memory.max"}, parseMemoryLimit)
	}
	return r.files.limit(file{dir.memory, "memory.limit_in_bytes"}, parseMemoryLimit)
}

// memoryHigh is 0 for none. The kubelet sets it on a pod's own cgroup only where that has a size of its own.
func (r *Reader) memoryHigh(group *group) int64 {
	hasSize := group.isContainer || (group.pod != nil && group.pod.Sizes != snapshot.Sizes{})
	if !r.layout.unified || !hasSize {
		return 0
	}
	var high snapshot.Amount
	for _, dir := range group.directories {
		high = tighter(high, r.files.limit(file{dir.memory, "memory.high"}, parseMemoryLimit))
	}
	return int64(max(high, 0))
}

func (r *Reader) cpus(dir directory) snapshot.IDSet {
	if r.layout.unified {
		return r.files.idSet(file{dir.cpuset, "cpuset.cpus.effective"})
	}
	return r.files.idSet(file{dir.cpuset, "cpuset.effective_cpus"})
}

// hasProcesses returns nil where it cannot tell. cgroup v1 lists no process of another PID namespace.
func (r *Reader) hasProcesses(dir directory) *bool {
	listed, err := r.files.Read(dir.memory, "cgroup.procs")
	switch {
	case len(listed) > 0, errors.As(err, new(input.TooLargeError)):
		return new(true)
	case err != nil, !r.layout.unified:
		return nil
	default:
		return new(false)
	}
}
