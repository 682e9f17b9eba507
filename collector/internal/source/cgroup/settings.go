package cgroup

import (
	"errors"
	"path/filepath"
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
	read.CPUs = r.files.idSet(r.layout.cpusFile(innermost.cpuset))
	read.MemoryNodes = r.files.idSet(r.layout.memoryNodesFile(innermost.cpuset))
	if r.layout.unified {
		read.CPUWeight = r.files.number(file{outermost.cpu, "cpu.weight"})
	} else {
		read.CPUShares = r.files.number(file{outermost.cpu, "cpu.shares"})
	}
	if !hasLimit(&read) {
		read.HasProcesses = r.hasProcesses(innermost)
	}
	return &read
}

func hasLimit(cgroup *snapshot.Cgroup) bool {
	return slices.ContainsFunc(cgroup.Limits[:], snapshot.Amount.IsSet)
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

// inherited returns the CPUs and NUMA nodes of the pods' parents. Those reach a container with no write to its cgroup.
func (r *Reader) inherited() map[file]string {
	texts := map[file]string{}
	for _, group := range r.groups {
		if group.isContainer {
			continue
		}
		parent, _ := filepath.Split(group.directories[0].cpuset)
		for _, from := range [...]file{r.layout.cpusFile(parent), r.layout.memoryNodesFile(parent)} {
			if _, isRead := texts[from]; !isRead {
				texts[from] = string(r.files.read(from))
			}
		}
	}
	return texts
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
