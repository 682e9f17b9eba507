// Package input is what every source needs to read a node safely: bounded reads, parsers that cannot be made to run
// long, and failures that name their remedy. None of its errors quotes what was read.
package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// ErrNotRegular is for a directory, pipe or device where a file should be.
var ErrNotRegular = errors.New("not a regular file")

// TooLargeError is for a file beyond its limit.
type TooLargeError struct{ Limit int64 }

func (e TooLargeError) Error() string {
	return fmt.Sprintf("larger than the limit of %d KiB", e.Limit>>10)
}

// Open opens a regular file of at most limit bytes. It does not block on a pipe.
func Open(path string, limit int64) (file *os.File, size int64, err error) {
	file, err = os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = ErrNotRegular
	case info.Size() > limit:
		err = TooLargeError{limit}
	default:
		return file, info.Size(), nil
	}
	_ = file.Close()
	return nil, 0, err
}

// ReadFile reads a regular file of at most limit bytes.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, _, err := Open(path, limit)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file, limit)
}

// readInto fills an empty buffer. It takes the time after the bytes, so that an edit meanwhile never looks older than it is.
func readInto(into *bytes.Buffer, path string, limit int64) (modified time.Time, err error) {
	file, size, err := Open(path, limit)
	if err != nil {
		return modified, err
	}
	defer file.Close()
	into.Grow(int(size) + bytes.MinRead) // growing by doubling would take three times the file
	if _, err := into.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return modified, err
	}
	if int64(into.Len()) > limit {
		return modified, TooLargeError{limit}
	}
	info, err := file.Stat()
	if err != nil {
		return modified, err
	}
	return info.ModTime(), nil
}

// ReadAll reads at most limit bytes, and fails if there are more.
func ReadAll(reader io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(reader, limit+1))
	if int64(len(data)) > limit {
		return nil, TooLargeError{limit}
	}
	return data, err
}

// PathFailure classifies an error from reading path. The remedy names flag, which moves that path.
func PathFailure(path, flag string, err error) *snapshot.Failure {
	if ofRelay, ok := errors.AsType[*snapshot.Failure](err); ok {
		return ofRelay
	}
	failure := &snapshot.Failure{
		Reason:  snapshot.ReasonInvalid,
		Message: path + ": " + Cause(err).Error(),
		Remedy:  "check that " + flag + " names the node's own directory",
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		failure.Reason = snapshot.ReasonAbsent
		failure.Remedy = "mount the node's directory, or set " + flag + " to where it is"
	case errors.Is(err, fs.ErrPermission):
		failure.Reason = snapshot.ReasonDenied
		failure.Remedy = "run as UID 0 and, under SELinux, with a type that may read it"
	case errors.As(err, new(TooLargeError)):
		failure.Reason = snapshot.ReasonTooLarge
	}
	return failure
}

// Cause strips the operation and path that the standard library wraps around a system error.
func Cause(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}

// The flags that remedies name.
const (
	KubeletRootFlag = "--kubelet.root-dir (chart value kubelet.rootDir)"
	PodLogsFlag     = "--path.pod-logs"
	SysfsFlag       = "--path.sysfs"
	CgroupfsFlag    = "--path.cgroupfs"
)
