//go:build unix

package input

import (
	"bytes"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// CounterFile is a kernel's file that is read on every poll. It stays open, since opening it takes longer than
// reading it. Its zero value is ready.
type CounterFile struct {
	dir  string
	file *os.File
}

// Read returns the file's trimmed text. It is empty if the file cannot be read, or fills the buffer.
func (c *CounterFile) Read(dir, name string, buffer []byte) []byte {
	if c.file == nil || c.dir != dir || c.isRemoved() {
		c.Close()
		fd, err := unix.Open(filepath.Join(dir, name), unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
		if err != nil {
			return nil
		}
		c.dir, c.file = dir, os.NewFile(uintptr(fd), name)
	}
	size, err := unix.Pread(int(c.file.Fd()), buffer, 0)
	if err != nil || size == len(buffer) {
		c.Close()
		return nil
	}
	return bytes.TrimSpace(buffer[:size])
}

// isRemoved is for a copy of a node's files. The file of a removed cgroup fails to read.
func (c *CounterFile) isRemoved() bool {
	var status unix.Stat_t
	return unix.Fstat(int(c.file.Fd()), &status) != nil || status.Nlink == 0
}

// Close lets go of the file until the next Read.
func (c *CounterFile) Close() {
	if c.file != nil {
		_, c.file = c.file.Close(), nil
	}
}
