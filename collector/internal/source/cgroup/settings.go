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
	}
	read.Limits[snapshot.MemoryLimit] = r.memoryLimit(group, r.layout.memoryLimitFile)
	if read.Limits == (snapshot.Size{}) {
		return nil
	}
	if withMemoryUse {
		read.Memory = r.files.memoryUse(group.dirs.Memory, r.layout.unified)
	}
	// The kubelet sets memory.high on a pod's own cgroup only where that has a size of its own.
	if r.layout.unified && (group.isContainer || group.pod.Sizes != snapshot.Sizes{}) {
		read.MemoryHigh = int64(max(r.memoryLimit(group, "memory.high"), 0))
	}
	if !group.isContainer {
		return &read
	}
	outermost, innermost := group.directories[0], group.directories[len(group.directories)-1]
	read.CPUs = r.files.idSet(innermost.cpuset, r.layout.cpusFile)
	read.MemoryNodes = r.files.idSet(innermost.cpuset, r.layout.memoryNodesFile)
	if r.layout.unified {
		read.CPUWeight = r.files.number(outermost.cpu, "cpu.weight")
	} else {
		read.CPUShares = r.files.number(outermost.cpu, "cpu.shares")
	}
	if !read.Limits.HasAmount() {
		read.HasProcesses = r.hasProcesses(innermost)
	}
	return &read
}

func (r *Reader) cpuLimit(dir directory) snapshot.Amount {
	if r.layout.unified {
		return r.files.limit(dir.cpu, "cpu.max", parseCPUMax)
	}
	period := slices.Clone(r.files.read(dir.cpu, "cpu.cfs_period_us"))
	if period == nil {
		return snapshot.Unknown
	}
	return r.files.limit(dir.cpu, "cpu.cfs_quota_us", func(quota []byte) (snapshot.Amount, error) {
		return parseCPULimit(quota, period)
	})
}

// memoryLimit returns the lowest that a file has in any of a group's directories.
func (r *Reader) memoryLimit(group *group, name string) (limit snapshot.Amount) {
	for _, dir := range group.directories {
		limit = tighter(limit, r.files.limit(dir.memory, name, parseMemoryLimit))
	}
	return limit
}

// cpusetText is the CPUs and NUMA nodes of a cgroup, as its files have them.
type cpusetText struct{ cpus, memoryNodes string }

// inherited returns those of the pods' parents, by directory. They reach a container with no write to its cgroup.
func (r *Reader) inherited() map[string]cpusetText {
	texts := map[string]cpusetText{}
	for _, group := range r.groups {
		if group.isContainer {
			continue
		}
		parent, _ := filepath.Split(group.directories[0].cpuset)
		if _, isRead := texts[parent]; !isRead {
			cpus := string(r.files.read(parent, r.layout.cpusFile))
			texts[parent] = cpusetText{cpus, string(r.files.read(parent, r.layout.memoryNodesFile))}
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
