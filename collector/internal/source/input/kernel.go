//go:build unix

package input

import (
	"bytes"

	"golang.org/x/sys/unix"
)

// ReadKernelFile reads a file that the kernel gives whole at the first read, as those of cgroups and sysfs are. It makes
// three system calls, where os.ReadFile makes nine. A relative path starts at the open directory dir.
//
// The text is trimmed, and is a part of buffer. A file that fills the buffer is too large.
func ReadKernelFile(dir int, path string, buffer []byte) ([]byte, error) {
	fd, err := unix.Openat(dir, path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	size, err := unix.Read(fd, buffer)
	switch _ = unix.Close(fd); {
	case err != nil:
		return nil, err
	case size == len(buffer):
		return nil, TooLargeError{Limit: int64(size - 1)}
	default:
		return bytes.TrimSpace(buffer[:size]), nil
	}
}
