//go:build unix

package input

import (
	"os"

	"golang.org/x/sys/unix"
)

// Counters reads the same kernel files in round after round. It keeps them open, as opening one takes longer than
// reading it.
type Counters struct {
	files *KernelFiles
	open  map[[2]string]*counter
}

type counter struct {
	file *os.File
	// wasRead is for this round.
	wasRead bool
}

// NewCounters returns a reader of files of at most limit bytes.
func NewCounters(limit int) *Counters {
	return &Counters{files: NewKernelFiles(limit), open: map[[2]string]*counter{}}
}

// Read is that of KernelFiles.
func (c *Counters) Read(dir, name string) ([]byte, error) {
	path := [2]string{dir, name}
	kept := c.open[path]
	if kept == nil || kept.isRemoved() {
		c.close(path)
		fd, err := openKernelFile(dir, name)
		if err != nil {
			return nil, err
		}
		kept = &counter{file: os.NewFile(uintptr(fd), name)}
		c.open[path] = kept
	}
	text, err := c.files.readOpen(int(kept.file.Fd()))
	kept.wasRead = err == nil
	return text, err
}

// isRemoved is for a copy of a node's files. The file of a removed cgroup fails to read.
func (c *counter) isRemoved() bool {
	var status unix.Stat_t
	return unix.Fstat(int(c.file.Fd()), &status) != nil || status.Nlink == 0
}

// EndRound closes the files that were not read in this round, or failed.
func (c *Counters) EndRound() {
	for path, kept := range c.open {
		if !kept.wasRead {
			c.close(path)
		}
		kept.wasRead = false
	}
}

func (c *Counters) close(path [2]string) {
	if kept := c.open[path]; kept != nil {
		_ = kept.file.Close()
		delete(c.open, path)
	}
}
