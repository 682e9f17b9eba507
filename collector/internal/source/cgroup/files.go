package cgroup

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxFileSize fits the longest list of CPUs.
const maxFileSize = 32 << 10

// directory is the files that hold one cgroup's settings.
type directory struct{ quota, period, memory, cpus, memoryNodes, processes, weight string }

func (l *layout) directory(path string) directory {
	if l.unified {
		return directory{
			quota:  filepath.Join(l.cpu, path, "cpu.max"),
			memory: filepath.Join(l.memory, path, "memory.max"),
			cpus:   filepath.Join(l.cpuset, path, "cpuset.cpus.effective"),

			memoryNodes: filepath.Join(l.cpuset, path, "cpuset.mems.effective"),
			weight:      filepath.Join(l.cpu, path, "cpu.weight"),
			processes:   filepath.Join(l.memory, path, "cgroup.procs"),
		}
	}
	return directory{
		quota:  filepath.Join(l.cpu, path, "cpu.cfs_quota_us"),
		period: filepath.Join(l.cpu, path, "cpu.cfs_period_us"),
		memory: filepath.Join(l.memory, path, "memory.limit_in_bytes"),
		cpus:   filepath.Join(l.cpuset, path, "cpuset.effective_cpus"),

		memoryNodes: filepath.Join(l.cpuset, path, "cpuset.effective_mems"),
		weight:      filepath.Join(l.cpu, path, "cpu.shares"),
		processes:   filepath.Join(l.memory, path, "cgroup.procs"),
	}
}

// fileReader reads many small files with three system calls each, where os.ReadFile makes nine.
type fileReader struct {
	buffer []byte
	// failure is the first of this poll. A cgroup that has gone is none.
	failure *snapshot.Failure
	// sets shares one value among the containers of a pool.
	sets map[string]snapshot.IDSet
	// parent is an open directory, and empty for none. Most of the time to read a file goes into walking its path.
	parent   string
	parentFD int
}

// enter makes files below a directory quicker to read, until leave is called.
func (r *fileReader) enter(dir string) {
	if fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_DIRECTORY, 0); err == nil {
		r.parent, r.parentFD = dir, fd
	}
}

func (r *fileReader) leave() {
	if r.parent != "" {
		_, r.parent = unix.Close(r.parentFD), ""
	}
}

func (r *fileReader) open(path string) (int, error) {
	from := unix.AT_FDCWD
	if below, isBelow := strings.CutPrefix(path, r.parent); r.parent != "" && isBelow && strings.HasPrefix(below, "/") {
		from, path = r.parentFD, below[1:]
	}
	return unix.Openat(from, path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
}

// read returns a file's text, which is good until the next read, or nil.
func (r *fileReader) read(path string) []byte {
	var size int
	fd, err := r.open(path)
	if err == nil {
		size, err = unix.Read(fd, r.buffer)
		_ = unix.Close(fd)
	}
	if size == len(r.buffer) {
		err = input.TooLargeError{Limit: maxFileSize}
	}
	if err != nil {
		r.fail(path, err)
		return nil
	}
	return bytes.TrimSpace(r.buffer[:size])
}

func (r *fileReader) fail(path string, err error) {
	if r.failure == nil && err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.ENODEV) {
		r.failure = input.PathFailure(path, input.CgroupfsFlag, err)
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
	if dir.period == "" {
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
func (r *fileReader) idList(path string, last idList) idList {
	raw := r.read(path)
	if string(raw) == last.text {
		return last
	}
	text := string(raw)
	set, seen := r.sets[text]
	if !seen {
		var err error
		if set, err = snapshot.ParseIDSet(text); err != nil {
			r.fail(path, err)
			return idList{}
		}
		r.sets[text] = set
	}
	return idList{text, set}
}

// hasProcesses returns nil where it cannot tell. cgroup v1 lists no process of another PID namespace.
func (r *fileReader) hasProcesses(dir *directory) *bool {
	fd, err := r.open(dir.processes)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	size, err := unix.Read(fd, r.buffer[:1])
	if isV1 := dir.period != ""; err != nil || (size == 0 && isV1) {
		return nil
	}
	return new(size > 0)
}

// number reads a file that holds one. It is 0 where that cannot be read.
func (r *fileReader) number(path string) int64 {
	number, err := strconv.ParseUint(string(r.read(path)), 10, 56)
	if err != nil {
		return 0
	}
	return int64(number)
}
