package cgroup

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxFileSize fits the longest list of CPUs.
const maxFileSize = 32 << 10

// file has its directory apart, so that a cgroup's files share that long text.
type file struct{ dir, name string }

func (f file) path() string { return filepath.Join(f.dir, f.name) }

// directory is the files that hold one cgroup's settings.
type directory struct{ quota, period, memory, cpus, memoryNodes, processes, weight file }

func (l *layout) directory(path string) directory {
	if l.unified {
		dir := filepath.Join(l.cpu, path)
		return directory{
			quota:  file{dir, "cpu.max"},
			memory: file{dir, "memory.max"},
			cpus:   file{dir, "cpuset.cpus.effective"},

			memoryNodes: file{dir, "cpuset.mems.effective"},
			weight:      file{dir, "cpu.weight"},
			processes:   file{dir, "cgroup.procs"},
		}
	}
	cpu, memory, cpuset := filepath.Join(l.cpu, path), filepath.Join(l.memory, path), filepath.Join(l.cpuset, path)
	return directory{
		quota:  file{cpu, "cpu.cfs_quota_us"},
		period: file{cpu, "cpu.cfs_period_us"},
		memory: file{memory, "memory.limit_in_bytes"},
		cpus:   file{cpuset, "cpuset.effective_cpus"},

		memoryNodes: file{cpuset, "cpuset.effective_mems"},
		weight:      file{cpu, "cpu.shares"},
		processes:   file{memory, "cgroup.procs"},
	}
}

// fileReader reads many small files.
type fileReader struct {
	*input.KernelFiles
	// failure is the first of this poll. A cgroup that has gone is none.
	failure *snapshot.Failure
	// sets shares one value among the containers of a pool.
	sets map[string]snapshot.IDSet
}

// read returns a file's text, which is good until the next read, or nil.
func (r *fileReader) read(from file) []byte {
	text, err := r.Read(from.dir, from.name)
	r.fail(from, err)
	return text
}

func (r *fileReader) fail(from file, err error) {
	if r.failure == nil && err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.ENODEV) {
		r.failure = input.PathFailure(from.path(), input.CgroupfsFlag, err)
	}
}

func (r *fileReader) limits(dir *directory) (limits snapshot.Size) {
	var err error
	if text := r.read(dir.memory); text != nil {
		limits[snapshot.MemoryLimit], err = parseMemoryLimit(text)
		r.fail(dir.memory, err)
	}
	quota := r.read(dir.quota)
	if quota == nil {
		return limits
	}
	if dir.period.name == "" {
		limits[snapshot.CPULimit], err = parseCPUMax(quota)
	} else if quota, period := bytes.Clone(quota), r.read(dir.period); period != nil {
		limits[snapshot.CPULimit], err = parseCPULimit(quota, period)
	}
	r.fail(dir.quota, err)
	return limits
}

// idList is a list of CPUs or NUMA nodes, with the text that it was read from.
type idList struct {
	text string
	set  snapshot.IDSet
}

// idList parses nothing while the file's text is still that of last.
func (r *fileReader) idList(from file, last idList) idList {
	raw := r.read(from)
	if string(raw) == last.text {
		return last
	}
	text := string(raw)
	set, seen := r.sets[text]
	if !seen {
		var err error
		if set, err = snapshot.ParseIDSet(text); err != nil {
			r.fail(from, err)
			return idList{}
		}
		r.sets[text] = set
	}
	return idList{text, set}
}

// hasProcesses returns nil where it cannot tell. cgroup v1 lists no process of another PID namespace.
func (r *fileReader) hasProcesses(dir *directory) *bool {
	listed, err := r.Read(dir.processes.dir, dir.processes.name)
	switch isV1 := dir.period.name != ""; {
	case len(listed) > 0, errors.As(err, new(input.TooLargeError)):
		return new(true)
	case err != nil, isV1:
		return nil
	default:
		return new(false)
	}
}

// number reads a file that holds one. It is 0 where that cannot be read.
func (r *fileReader) number(from file) int64 {
	number, err := strconv.ParseUint(string(r.read(from)), 10, 56)
	if err != nil {
		return 0
	}
	return int64(number)
}
