package cgroup

import (
	"encoding/binary"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// maxWatches is a quarter of the fewest that a kernel allows a user by default, since other pods may run as this one.
const maxWatches = 2048

// writeWatcher tells which cgroups have been written to, so that the others need not be read.
//
// It asks inotify once a poll. fsnotify would wake for each event, and a container at its memory limit makes them
// all the time.
type writeWatcher struct {
	// queue is nil while nothing is watched.
	queue  *os.File
	groups map[int32]*group
}

func (w *writeWatcher) open() error {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC)
	if err != nil {
		return err
	}
	// In this order, the runtime's poller does not take the file.
	w.queue = os.NewFile(uintptr(fd), "inotify")
	w.groups = map[int32]*group{}
	return unix.SetNonblock(fd, true)
}

func (w *writeWatcher) close() { _ = w.queue.Close() }

// use calls a function with the queue, unless that is not open.
func (w *writeWatcher) use(call func(queue int)) {
	if conn, err := w.queue.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { call(int(fd)) })
	}
}

// add watches all of a cgroup's directories, or none.
func (w *writeWatcher) add(g *group) {
	if g.watches != nil || len(w.groups) >= maxWatches {
		return
	}
	w.use(func(queue int) {
		for _, dir := range g.directories {
			for _, path := range slices.Compact([]string{dir.cpu, dir.memory, dir.cpuset}) {
				watch, err := unix.InotifyAddWatch(queue, path, unix.IN_MODIFY|unix.IN_MOVED_TO|unix.IN_DELETE)
				if err != nil {
					w.remove(g)
					return
				}
				g.watches = append(g.watches, int32(watch))
				w.groups[int32(watch)] = g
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

// markWritten empties the queue, and reports whether that had overflowed.
func (w *writeWatcher) markWritten() (hasLostEvents bool) {
	w.use(func(queue int) {
		var buffer [4096]byte
		for {
			size, err := unix.Read(queue, buffer[:])
			if err != nil {
				return
			}
			for rest := buffer[:size]; len(rest) >= unix.SizeofInotifyEvent; {
				watch := int32(binary.NativeEndian.Uint32(rest))
				mask := binary.NativeEndian.Uint32(rest[4:])
				nameLength := binary.NativeEndian.Uint32(rest[12:])
				rest = rest[unix.SizeofInotifyEvent+nameLength:]
				hasLostEvents = hasLostEvents || mask&unix.IN_Q_OVERFLOW != 0
				w.mark(w.groups[watch], mask)
			}
		}
	})
	return hasLostEvents
}

func (w *writeWatcher) mark(g *group, mask uint32) {
	if g == nil {
		return
	}
	g.isWritten = true
	if mask&unix.IN_IGNORED != 0 { // the directory has gone
		w.remove(g)
	}
}
