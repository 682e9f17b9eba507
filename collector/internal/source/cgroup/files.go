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

// file has its directory apart, so that a cgroup's files share that long text.
type file struct{ dir, name string }

// fileReader reads the files of one poll.
type fileReader struct {
	*input.KernelFiles
	// failure is the first of this poll. A cgroup that has gone is none.
	failure *snapshot.Failure
	// sets shares one value among the containers of a pool.
	sets map[string]snapshot.IDSet
}

func newFileReader() fileReader {
	return fileReader{KernelFiles: input.NewKernelFiles(maxFileSize), sets: map[string]snapshot.IDSet{}}
}

// read returns a file's text, which is good until the next read, or nil.
func (r *fileReader) read(from file) []byte {
	text, err := r.Read(from.dir, from.name)
	r.fail(from, err)
	return text
}

func (r *fileReader) fail(from file, err error) {
	if r.failure == nil && err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENODEV) {
		r.failure = input.PathFailure(filepath.Join(from.dir, from.name), input.CgroupfsFlag, err)
	}
}

// limit is Unknown where the file cannot be read.
func (r *fileReader) limit(from file, parse func([]byte) (snapshot.Amount, error)) snapshot.Amount {
	text := r.read(from)
	if text == nil {
		return snapshot.Unknown
	}
	limit, err := parse(text)
	r.fail(from, err)
	return limit
}

// idSet reads a list of CPUs or NUMA nodes. It is empty where that cannot be read.
func (r *fileReader) idSet(from file) snapshot.IDSet {
	text := r.read(from)
	if set, found := r.sets[string(text)]; found {
		return set
	}
	set, err := snapshot.ParseIDSet(string(text))
	r.fail(from, err)
	r.sets[string(text)] = set
	return set
}

// number reads a file that holds one. It is 0 where that cannot be read.
func (r *fileReader) number(from file) int64 {
	number, err := strconv.ParseUint(string(r.read(from)), 10, 56)
	if err != nil {
		return 0
	}
	return int64(number)
}
