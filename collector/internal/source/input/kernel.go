//go:build unix

package input

import (
	"bytes"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// KernelFiles reads files that the kernel gives whole at the first read, as those of cgroups are. It takes half the
// time of os.ReadFile, and a node has over a thousand of them.
type KernelFiles struct {
	buffer []byte
	// sets has the lists that were parsed, by their text.
	sets map[string]snapshot.IDSet
}

// NewKernelFiles returns a reader of files of at most limit bytes.
func NewKernelFiles(limit int) *KernelFiles {
	return &KernelFiles{buffer: make([]byte, limit+1), sets: map[string]snapshot.IDSet{}}
}

// Read returns a file's trimmed text, which is good until the next Read.
func (k *KernelFiles) Read(dir, name string) ([]byte, error) {
	fd, err := openKernelFile(dir, name)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	return k.readOpen(fd)
}

// IDSet reads a list of CPUs or NUMA nodes. Until ForgetSets, files with the same text share one value.
func (k *KernelFiles) IDSet(dir, name string) (snapshot.IDSet, error) {
	text, err := k.Read(dir, name)
	if err != nil {
		return snapshot.IDSet{}, err
	}
	if set, isParsed := k.sets[string(text)]; isParsed {
		return set, nil
	}
	set, err := snapshot.ParseIDSet(string(text))
	if err == nil {
		k.sets[string(text)] = set
	}
	return set, err
}

// ForgetSets frees the lists that were parsed.
func (k *KernelFiles) ForgetSets() { clear(k.sets) }

func openKernelFile(dir, name string) (fd int, err error) {
	return unix.Open(dir+"/"+name, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
}

func (k *KernelFiles) readOpen(fd int) ([]byte, error) {
	size, err := unix.Pread(fd, k.buffer, 0)
	if err != nil {
		return nil, err
	}
	if size == len(k.buffer) {
		return nil, TooLargeError{Limit: int64(size - 1)}
	}
	return bytes.TrimSpace(k.buffer[:size]), nil
}

// CPUNanoseconds returns the CPU time that a cgroup has used.
func CPUNanoseconds(read func(dir, name string) ([]byte, error), dir string, isUnified bool) (used uint64, known bool) {
	if isUnified {
		stat, _ := read(dir, "cpu.stat")
		microseconds, found := KeyedNumber(stat, "usage_usec")
		return uint64(microseconds) * 1000, found
	}
	usage, _ := read(dir, "cpuacct.usage")
	used, err := strconv.ParseUint(string(usage), 10, 64)
	return used, err == nil
}

// KeyedNumber reads one line of a cgroup file such as cpu.stat, whose lines are each a key and a number.
func KeyedNumber(text []byte, key string) (number int64, found bool) {
	for line := range bytes.Lines(text) {
		if name, digits, _ := bytes.Cut(line, []byte(" ")); string(name) == key {
			parsed, err := strconv.ParseUint(string(bytes.TrimSpace(digits)), 10, 62)
			if err != nil {
				return 0, false
			}
			return int64(parsed), true
		}
	}
	return 0, false
}
