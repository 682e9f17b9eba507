//go:build unix

package input

import (
	"bytes"

	"golang.org/x/sys/unix"
)

// KernelFiles reads files that the kernel gives whole at the first read, as those of cgroups are. It takes half the
// time of os.ReadFile, and a node has over a thousand of them.
type KernelFiles struct{ buffer []byte }

// NewKernelFiles returns a reader of files of at most limit bytes.
func NewKernelFiles(limit int) *KernelFiles { return &KernelFiles{buffer: make([]byte, limit+1)} }

// Read returns a file's trimmed text, which is good until the next Read.
func (k *KernelFiles) Read(dir, name string) ([]byte, error) {
	fd, err := unix.Open(dir+"/"+name, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	size, err := unix.Read(fd, k.buffer)
	if err != nil {
		return nil, err
	}
	if size == len(k.buffer) {
		return nil, TooLargeError{Limit: int64(size - 1)}
	}
	return bytes.TrimSpace(k.buffer[:size]), nil
}
