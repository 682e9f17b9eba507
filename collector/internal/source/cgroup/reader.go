// Package cgroup reads the limits and CPUs that the kernel enforces on pods and containers.
package cgroup

import (
	"errors"
	"maps"
	"reflect"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// quietIntervals is how many poll intervals pass between two reads of a pod that gives no reason for one. Read at
// each poll, cgroups would be most of its cost.
const quietIntervals = 4

// Reader remembers where cgroups are, so that a poll of an unchanged node lists no directory.
type Reader struct {
	root   string
	layout *layout
	groups map[string]*group
	files  fileReader
	poll   int
	last   *polldata.Cgroups

	quietSettings, quietCounters polldata.Schedule
}

// NewReader returns a Reader of the cgroup file system mounted at root.
func NewReader(root string, pollInterval time.Duration) *Reader {
	return &Reader{
		root:          root,
		groups:        map[string]*group{},
		files:         newFileReader(),
		last:          &polldata.Cgroups{},
		quietSettings: polldata.Schedule{Period: quietIntervals * pollInterval},
		quietCounters: polldata.Schedule{Period: pollInterval},
	}
}

// Read returns the same pointer while nothing differs. A failure of one file comes with the other files' data.
func (r *Reader) Read(now time.Time, targets []Target, focus polldata.Focus) (*polldata.Cgroups, *snapshot.Failure) {
	readAll := r.quietSettings.Advance(now) || r.files.failure != nil || r.layout == nil
	if readAll {
		r.layout = nil // so that the loss of the whole tree shows on a node with no pods too
	}
	if err := r.locate(targets); err != nil {
		r.layout = nil
		return nil, r.failure(err)
	}
	r.files.failure = nil
	clear(r.files.sets)

	next := *r.last
	next.Unified = r.layout.unified
	if readAll {
		next.AllPodsCPUs = r.cpus(r.layout.directory(r.layout.kubepods[0]))
	}
	if r.readSettings(targets, focus, readAll) || next.ByID == nil {
		next.ByID = make(map[string]polldata.FoundCgroup, len(r.groups))
		for id, group := range r.groups {
			next.ByID[id] = polldata.FoundCgroup{Cgroup: group.value, Dirs: &group.dirs}
		}
	}
	next.Counters = r.readCounters(targets, focus, r.quietCounters.Advance(now))
	if !reflect.DeepEqual(&next, r.last) {
		r.last = &next
	}
	if len(r.groups) == 0 && r.files.failure == nil && anyRunning(targets) {
		r.layout = nil
		return nil, r.failure(errNoPods)
	}
	return r.last, r.files.failure
}

// readSettings reads the cgroups that are due, drops those that have gone, and reports whether any has changed.
func (r *Reader) readSettings(targets []Target, focus polldata.Focus, readAll bool) (changed bool) {
	r.poll++
	for _, target := range targets {
		target.ReadMemoryUse = target.ReadMemoryUse || focus.Raised[target.NodeUID].ReadMemoryUse
		isDue := readAll || target.ReadMemoryUse || focus.Drifting[target.NodeUID] || focus.Resizing[target.NodeUID]
		changed = r.refresh(r.groups[target.NodeUID], target, isDue) || changed
		for _, id := range target.RuntimeIDs {
			changed = r.refresh(r.groups[id], target, isDue) || changed
		}
	}
	before := len(r.groups)
	maps.DeleteFunc(r.groups, func(_ string, group *group) bool { return group.lastPoll != r.poll || group.value == nil })
	return changed || len(r.groups) != before
}

// refresh reads a cgroup that is due or new, or whose pod has changed. It reports whether the cgroup has.
func (r *Reader) refresh(group *group, target Target, isDue bool) bool {
	if group == nil {
		return false
	}
	group.lastPoll = r.poll
	if !isDue && group.value != nil && group.pod == target.Pod {
		return false
	}
	group.pod = target.Pod
	read := r.settings(group, target.ReadMemoryUse)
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

func anyRunning(targets []Target) bool {
	for _, target := range targets {
		if len(target.RuntimeIDs) > 0 {
			return true
		}
	}
	return false
}
