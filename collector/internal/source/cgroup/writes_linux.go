package cgroup

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// maxWatches is a quarter of the fewest that a kernel allows a user by default, since other pods may run as this one.
const maxWatches = 2048

// writeWatcher tells which cgroups' settings have been written to, so that the others need not be read.
//
// It asks inotify once a poll. fsnotify would wake for each event, and a container at its memory limit makes them
// all the time.
type writeWatcher struct {
	// queue is nil while nothing is watched.
	queue  *os.File
	groups map[int32]*group
	// hasLostEvents is set from an overflow of the queue until all has been read.
	hasLostEvents bool
	buffer        [4096]byte
}

func (w *writeWatcher) open() error {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC)
	if err != nil {
		return err
	}
	// In this order, the runtime's poller does not take the file.
	w.queue, w.groups = os.NewFile(uintptr(fd), "inotify"), map[int32]*group{}
	return unix.SetNonblock(fd, true)
}

func (w *writeWatcher) close() { _ = w.queue.Close() }

// use calls a function with the queue, unless that is not open.
func (w *writeWatcher) use(call func(queue int)) {
	if conn, err := w.queue.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { call(int(fd)) })
	}
}

// covers reports whether every write to a cgroup is told of.
func (w *writeWatcher) covers(g *group) bool { return g.watches != nil && !w.hasLostEvents }

// add watches all of a cgroup's directories, or none.
func (w *writeWatcher) add(g *group) {
	if g.watches != nil || len(w.groups) >= maxWatches {
		return
	}
	w.use(func(queue int) {
		for i := range g.directories {
			files := &g.directories[i]
			for _, dir := range slices.Compact([]string{files.quota.dir, files.memory.dir, files.cpus.dir}) {
				watch, err := unix.InotifyAddWatch(queue, dir, unix.IN_MODIFY|unix.IN_MOVED_TO|unix.IN_DELETE)
				if err != nil {
					w.remove(g)
					return
				}
				g.watches, w.groups[int32(watch)] = append(g.watches, int32(watch)), g
			}
		}
	})
}

func (w *writeWatcher) remove(g *group) {
	for _, watch := range g.watches {
		w.use(func(queue int) { _, _ = unix.InotifyRmWatch(queue, uint32(watch)) })
		delete(w.groups, watch)
	}
	g.watches = nil
}

// markWritten empties the queue.
func (w *writeWatcher) markWritten() {
	w.use(func(queue int) {
		for {
			size, err := unix.Read(queue, w.buffer[:])
			if err != nil {
				return
			}
			for rest := w.buffer[:size]; len(rest) >= unix.SizeofInotifyEvent; {
				watch, mask := int32(binary.NativeEndian.Uint32(rest)), binary.NativeEndian.Uint32(rest[4:])
				end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(rest[12:]))
				w.take(watch, mask, string(bytes.TrimRight(rest[unix.SizeofInotifyEvent:end], "\x00")))
				rest = rest[end:]
			}
		}
	})
}

func (w *writeWatcher) take(watch int32, mask uint32, name string) {
	switch g := w.groups[watch]; {
	case mask&unix.IN_Q_OVERFLOW != 0:
		w.hasLostEvents = true
	case g == nil:
	case mask&unix.IN_IGNORED != 0: // the directory has gone
		g.isWritten = true
		w.remove(g)
	default:
		files := &g.directories[0]
		g.isWritten = g.isWritten || strings.HasPrefix(name, "cpuset.") ||
			name == files.quota.name || name == files.period.name || name == files.memory.name || name == files.weight.name
	}
}
