package cgroup

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxFileSize fits the longest list of CPUs.
const maxFileSize = 32 << 10

// fileReader reads the files of one poll.
type fileReader struct {
	*input.KernelFiles
	// failure is the first of this poll. A cgroup that has gone is none.
	failure *snapshot.Failure
}

func newFileReader() fileReader { return fileReader{KernelFiles: input.NewKernelFiles(maxFileSize)} }

// read returns a file's text, which is good until the next read, or nil.
func (r *fileReader) read(dir, name string) []byte {
	text, err := r.Read(dir, name)
	r.fail(dir, name, err)
	return text
}

func (r *fileReader) fail(dir, name string, err error) {
	if r.failure == nil && err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENODEV) {
		r.failure = input.PathFailure(filepath.Join(dir, name), input.CgroupfsFlag, err)
	}
}

// limit is Unknown where the file cannot be read.
func (r *fileReader) limit(dir, name string, parse func([]byte) (snapshot.Amount, error)) snapshot.Amount {
	text := r.read(dir, name)
	if text == nil {
		return snapshot.Unknown
	}
	limit, err := parse(text)
	r.fail(dir, name, err)
	return limit
}

// idSet reads a list of CPUs or NUMA nodes. It is empty where that cannot be read.
func (r *fileReader) idSet(dir, name string) snapshot.IDSet {
	set, err := r.IDSet(dir, name)
	r.fail(dir, name, err)
	return set
}

// number reads a file that holds one. It is 0 where that cannot be read.
func (r *fileReader) number(dir, name string) int64 {
	number, err := strconv.ParseUint(string(r.read(dir, name)), 10, 56)
	if err != nil {
		return 0
	}
	return int64(number)
}

// memoryUse returns nil where the usage cannot be read.
func (r *fileReader) memoryUse(dir string, unified bool) *snapshot.MemoryUse {
	total, peak, anonymous, shared, files := "memory.current", "memory.peak", "anon", "shmem", "file"
	if !unified {
		total, peak, anonymous, shared, files = "memory.usage_in_bytes", "memory.max_usage_in_bytes", "total_rss", "total_shmem", "total_cache"
	}
	use := &snapshot.MemoryUse{Total: r.number(dir, total), Peak: r.number(dir, peak)}
	stat := r.read(dir, "memory.stat")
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
