//go:build unix

package input

import (
	"bytes"
	"strings"

	"golang.org/x/sys/unix"
)

// KernelFiles reads files that the kernel gives whole at the first read, as those of cgroups are. It makes three
// system calls for each, where os.ReadFile makes nine.
type KernelFiles struct {
	buffer []byte
	// parent is an open directory, and empty for none. Much of the time to read a file goes into walking its path.
	parent   string
	parentFD int
}

// NewKernelFiles returns a reader of files of at most limit bytes.
func NewKernelFiles(limit int) *KernelFiles { return &KernelFiles{buffer: make([]byte, limit+1)} }

// Enter makes the files below a directory quicker to read, until Leave is called.
func (k *KernelFiles) Enter(dir string) {
	if fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_DIRECTORY, 0); err == nil {
		k.parent, k.parentFD = dir, fd
	}
}

// Leave closes that directory.
func (k *KernelFiles) Leave() {
	if k.parent != "" {
		_, k.parent = unix.Close(k.parentFD), ""
	}
}

// Read returns a file's trimmed text, which is good until the next Read.
func (k *KernelFiles) Read(dir, name string) ([]byte, error) {
	start := unix.AT_FDCWD
	if below, isBelow := strings.CutPrefix(dir, k.parent); k.parent != "" && isBelow && strings.HasPrefix(below, "/") {
		start, dir = k.parentFD, below[1:]
	}
	fd, err := unix.Openat(start, dir+"/"+name, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	size, err := unix.Read(fd, k.buffer)
	switch _ = unix.Close(fd); {
	case err != nil:
		return nil, err
	case size == len(k.buffer):
		return nil, TooLargeError{Limit: int64(size - 1)}
	default:
		return bytes.TrimSpace(k.buffer[:size]), nil
	}
}
