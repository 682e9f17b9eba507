// Package cgroup reads the limits and CPUs that the kernel enforces on pods and containers.
package cgroup

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Reader remembers where cgroups are, so that a poll of an unchanged node lists no directory.
type Reader struct {
	root        string
	layout      *layout
	groups      map[string]*group
	files       fileReader
	poll        int
	last        *polldata.Cgroups
	allPodsCPUs idList
	// Cgroups would be most of a poll's cost, so those of a quiet pod are read when they are written to, and by the clock.
	writes                            writeWatcher
	watched, unwatched, quietCounters polldata.Schedule
}

type group struct {
	// paths and directories have two entries under crun, which puts the processes in a child.
	paths             []string
	directories       []directory
	dirs              polldata.CgroupDirs
	isContainer       bool
	value             *snapshot.Cgroup
	cpus, memoryNodes idList
	lastPoll          int
	watches           []int32
	isWritten         bool
}

// NewReader returns a Reader of the cgroup file system mounted at root. It reads a quiet pod once in two intervals.
func NewReader(root string, pollInterval time.Duration) *Reader {
	return &Reader{
		root: root, groups: map[string]*group{}, files: fileReader{KernelFiles: input.NewKernelFiles(maxFileSize), sets: map[string]snapshot.IDSet{}},
		last: &polldata.Cgroups{}, quietCounters: polldata.Schedule{Period: pollInterval},
		unwatched: polldata.Schedule{Period: 2 * pollInterval}, watched: polldata.Schedule{Period: 50 * pollInterval},
	}
}

// WatchWrites makes a write to a cgroup show in the next Read. The clock is then only for what a cgroup inherits.
func (r *Reader) WatchWrites() error { return r.writes.open() }

// Close ends that watch.
func (r *Reader) Close() { r.writes.close() }

// Read returns the same pointer while nothing differs. A failure of one file comes with the other files' data.
func (r *Reader) Read(now time.Time, targets []Target, focus polldata.Focus) (*polldata.Cgroups, *snapshot.Failure) {
	if err := r.locate(targets); err != nil {
		r.layout = nil
		return nil, r.failure(err)
	}
	r.poll++
	readAll := r.watched.Advance(now) || r.files.failure != nil
	r.files.failure = nil
	clear(r.files.sets)
	next := *r.last
	next.Unified = r.layout.unified
	r.files.Enter(filepath.Join(r.layout.memory, r.layout.kubepods[0]))
	defer r.files.Leave()

	settingsChanged := r.readSettings(targets, focus, readAll, r.unwatched.Advance(now)) || next.ByID == nil
	if settingsChanged {
		next.ByID, next.AllPodsCPUs = make(map[string]polldata.FoundCgroup, len(r.groups)), r.allPodsCPUs.set
		for id, group := range r.groups {
			next.ByID[id] = polldata.FoundCgroup{Cgroup: group.value, Dirs: &group.dirs}
		}
	}
	if next.Counters = r.readCounters(targets, focus, r.quietCounters.Advance(now)); settingsChanged || !maps.Equal(next.Counters, r.last.Counters) {
		r.last = &next
	}
	if len(r.groups) == 0 && r.files.failure == nil && anyRunning(targets) {
		r.layout = nil
		return nil, r.failure(errNoPods)
	}
	return r.last, r.files.failure
}

// readSettings reads the cgroups that are new or may have changed, and reports whether any has.
func (r *Reader) readSettings(targets []Target, focus polldata.Focus, readAll, readUnwatched bool) (changed bool) {
	r.writes.markWritten()
	if before := r.allPodsCPUs.text; readAll || readUnwatched {
		r.allPodsCPUs = r.files.idList(r.layout.directory(r.layout.kubepods[0]).cpus, r.allPodsCPUs)
		changed = r.allPodsCPUs.text != before
	}
	readAll = readAll || changed
	for _, target := range targets {
		pod := r.groups[target.NodeUID]
		due := readAll || target.ReadMemoryUse || focus.Drifting[target.NodeUID] || (pod != nil && pod.isWritten)
		dueIfUnwatched := readUnwatched || focus.Resizing[target.NodeUID]
		changed = r.refresh(pod, due, dueIfUnwatched, extras{memoryUse: target.ReadMemoryUse}) || changed
		for _, id := range target.RuntimeIDs {
			changed = r.refresh(r.groups[id], due, dueIfUnwatched, extras{memoryUse: target.ReadMemoryUse, memoryNodes: focus.PinnedMemory[id]}) || changed
		}
	}
	r.writes.hasLostEvents = r.writes.hasLostEvents && !readAll && !readUnwatched
	for id, group := range r.groups {
		if group.lastPoll != r.poll {
			r.writes.remove(group)
			delete(r.groups, id)
			changed = true
		}
	}
	return changed
}

// readCounters reads those of the pods that are being resized and, when they are due, of those that a resize has shrunk.
func (r *Reader) readCounters(targets []Target, focus polldata.Focus, quietAreDue bool) map[string]polldata.Counters {
	read := make(map[string]polldata.Counters, len(r.last.Counters))
	for _, target := range targets {
		isShrunk := focus.Shrunk[target.NodeUID]
		if !isShrunk && !target.IsResizing {
			continue
		}
		ids := append([]string{target.NodeUID}, target.RuntimeIDs...)
		// A pod's counters are compared with its containers', so all of them are read together.
		isDue := (isShrunk && (quietAreDue || focus.Resizing[target.NodeUID])) || slices.ContainsFunc(ids, func(id string) bool {
			_, known := r.last.Counters[id]
			return !known
		})
		for _, id := range ids {
			if group := r.groups[id]; group != nil && isDue {
				read[id] = r.counters(group)
			} else if group != nil {
				read[id] = r.last.Counters[id]
			}
		}
	}
	return read
}

var errNoPods = errors.New("no running pod's cgroup is in it")

func (r *Reader) failure(err error) *snapshot.Failure {
	failure := input.PathFailure(r.root, input.CgroupfsFlag, err)
	if errors.Is(err, errNoKubepods) || errors.Is(err, errNoPods) {
		failure.Reason = snapshot.ReasonAbsent
		failure.Remedy = "mount the host's /sys/fs/cgroup and set " + input.CgroupfsFlag + " to it, or pass --no-source.cgroups"
	}
	return failure
}

func anyRunning(targets []Target) bool {
	for _, target := range targets {
		if len(target.RuntimeIDs) > 0 {
			return true
		}
	}
	return false
}

// extras are the files that are read only where they matter.
type extras struct{ memoryUse, memoryNodes bool }

// refresh reads one cgroup if it is due or new, and reports whether it changed.
func (r *Reader) refresh(group *group, due, dueIfUnwatched bool, wanted extras) bool {
	if group == nil {
		return false
	}
	var now, before snapshot.Cgroup
	if group.value != nil {
		before = *group.value
		hasUnwantedUse := before.Memory != nil && !wanted.memoryUse
		if !due && !group.isWritten && !hasUnwantedUse && (!dueIfUnwatched || r.writes.covers(group)) {
			group.lastPoll = r.poll
			return false
		}
	}
	r.writes.add(group)
	group.isWritten = false
	for i := range group.directories {
		limits := r.files.limits(&group.directories[i])
		for _, field := range snapshot.Fields() {
			now.Limits[field] = tighter(now.Limits[field], limits[field])
		}
	}
	if now.Limits == (snapshot.Size{}) {
		return false // gone: the sweep drops it
	}
	group.lastPoll = r.poll
	cpus, memoryNodes, innermost := group.cpus, group.memoryNodes, &group.directories[len(group.directories)-1]
	if group.isContainer {
		cpus = r.files.idList(innermost.cpus, cpus)
		if weight := r.files.number(group.directories[0].weight); r.layout.unified {
			now.CPUWeight = weight
		} else {
			now.CPUShares = weight
		}
		if wanted.memoryNodes || group.value == nil { // nothing says yet whether a new container has any
			memoryNodes = r.files.idList(innermost.memoryNodes, memoryNodes)
		}
	}
	if wanted.memoryUse {
		now.Memory = r.memoryUse(group.paths[0])
	}
	if now.Limits == before.Limits && now.CPUWeight == before.CPUWeight && now.CPUShares == before.CPUShares && ptr.Equal(now.Memory, before.Memory) &&
		cpus.text == group.cpus.text && memoryNodes.text == group.memoryNodes.text {
		return false
	}
	if group.isContainer && !slices.ContainsFunc(now.Limits[:], snapshot.Amount.IsSet) {
		now.HasProcesses = r.files.hasProcesses(innermost)
	}
	now.CPUs, now.MemoryNodes = cpus.set, memoryNodes.set
	group.value, group.cpus, group.memoryNodes = new(now), cpus, memoryNodes
	return true
}
