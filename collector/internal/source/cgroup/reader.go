// Package cgroup reads the limits and CPUs that the kernel enforces on pods and containers.
package cgroup

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// These many poll intervals pass between two reads of a pod that gives no reason for one, without a watch and with one.
// Read at each poll, cgroups would be most of its cost.
const quietIntervals, watchedIntervals = 4, 50

// Reader remembers where cgroups are, so that a poll of an unchanged node lists no directory.
type Reader struct {
	root   string
	layout *layout
	groups map[string]*group
	files  fileReader
	poll   int
	last   *polldata.Cgroups
	writes writeWatcher
	// parents is what inherited last returned.
	parents map[string]cpusetText

	quietSettings, watchedSettings, quietCounters polldata.Schedule
}

// NewReader returns a Reader of the cgroup file system mounted at root.
func NewReader(root string, pollInterval time.Duration) *Reader {
	return &Reader{
		root:            root,
		groups:          map[string]*group{},
		files:           newFileReader(),
		last:            &polldata.Cgroups{},
		quietSettings:   polldata.Schedule{Period: quietIntervals * pollInterval},
		watchedSettings: polldata.Schedule{Period: watchedIntervals * pollInterval},
		quietCounters:   polldata.Schedule{Period: pollInterval},
	}
}

// WatchWrites makes a write to a cgroup show in the next Read, which then passes over the others.
func (r *Reader) WatchWrites() error { return r.writes.open() }

// Close ends that watch.
func (r *Reader) Close() { r.writes.close() }

// Read returns the same pointer while nothing differs. A failure of one file comes with the other files' data. The
// pods may be nil.
func (r *Reader) Read(now time.Time, all *polldata.Pods, focus polldata.Focus) (*polldata.Cgroups, *snapshot.Failure) {
	pods := all.Admitted()
	readAll := r.watchedSettings.Advance(now) || r.files.failure != nil || r.layout == nil
	readUnwatched := r.quietSettings.Advance(now) || readAll
	if readUnwatched {
		r.layout = nil // so that the loss of the whole tree shows on a node with no pods too
	}
	if err := r.locate(pods); err != nil {
		r.layout = nil
		return nil, r.failure(err)
	}
	r.files.failure = nil
	r.files.ForgetSets()
	hasLostEvents := r.writes.markWritten()
	parents := r.inherited()
	readAll = readAll || hasLostEvents || !maps.Equal(parents, r.parents)
	r.parents = parents

	next := *r.last
	next.Unified = r.layout.unified
	if readAll || readUnwatched {
		next.AllPodsCPUs = r.files.idSet(r.layout.directory(r.layout.kubepods[0]).cpuset, r.layout.cpusFile)
	}
	settingsChanged := r.readSettings(pods, focus, readAll, readUnwatched) || next.ByID == nil
	if settingsChanged {
		next.ByID = make(map[string]polldata.FoundCgroup, len(r.groups))
		for id, group := range r.groups {
			next.ByID[id] = polldata.FoundCgroup{Cgroup: group.value, Dirs: &group.dirs}
		}
	}
	next.Counters = r.readCounters(now, pods, focus)
	if settingsChanged || next.Unified != r.last.Unified || !next.AllPodsCPUs.Same(r.last.AllPodsCPUs) || !maps.Equal(next.Counters, r.last.Counters) {
		r.last = &next
	}
	if len(r.groups) == 0 && r.files.failure == nil && slices.ContainsFunc(pods, hasRunningContainer) {
		r.layout = nil
		return nil, r.failure(errNoPods)
	}
	return r.last, r.files.failure
}

// readSettings reads the cgroups that are due, drops those that have gone, and reports whether any has changed.
func (r *Reader) readSettings(pods []*polldata.Pod, focus polldata.Focus, readAll, readUnwatched bool) (changed bool) {
	r.poll++
	for _, pod := range pods {
		withMemoryUse := slices.ContainsFunc(pod.Status.Reported, waitsForMemory) || focus.Raised[pod.NodeUID].ReadMemoryUse
		isDue := readAll || withMemoryUse || focus.Drifting[pod.NodeUID]
		isDueIfUnwatched := readUnwatched || focus.Resizing[pod.NodeUID]
		// A container inherits from its pod's cgroup, so it is read whenever that is.
		whole := r.groups[pod.NodeUID]
		isDue = isDue || (whole != nil && whole.isWritten) || (isDueIfUnwatched && !whole.changesOnlyByWrites())
		changed = r.refresh(whole, pod, isDue, withMemoryUse) || changed
		for i := range pod.Containers {
			container := r.groups[pod.Containers[i].RuntimeID]
			containerIsDue := isDue || (isDueIfUnwatched && !container.changesOnlyByWrites())
			changed = r.refresh(container, pod, containerIsDue, withMemoryUse) || changed
		}
	}
	for id, group := range r.groups {
		if group.lastPoll != r.poll || group.value == nil {
			r.drop(id)
			changed = true
		}
	}
	return changed
}

// waitsForMemory reports whether the kubelet holds back a memory limit that is below what is in use.
func waitsForMemory(state snapshot.ResizeState) bool { return state.Cause == snapshot.CauseMemoryInUse }

// refresh reads a cgroup that is due, new or written to, or whose pod has changed. It reports whether the cgroup has.
func (r *Reader) refresh(group *group, pod *polldata.Pod, isDue, withMemoryUse bool) bool {
	if group == nil {
		return false
	}
	group.lastPoll = r.poll
	if !isDue && !group.isWritten && group.value != nil && group.pod == pod {
		return false
	}
	r.writes.add(group)
	group.isWritten = false
	group.pod = pod
	read := r.settings(group, withMemoryUse)
	if reflect.DeepEqual(read, group.value) {
		return false
	}
	group.value = read
	return true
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

func hasRunningContainer(pod *polldata.Pod) bool {
	return slices.ContainsFunc(pod.Containers, func(container polldata.Container) bool { return container.RuntimeID != "" })
}
