// Package cgroup reads the limits and CPUs that the kernel enforces on pods and containers.
package cgroup

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Target is a pod to read, with its running containers.
type Target struct {
	NodeUID    string
	RuntimeIDs []string
	// ReadUsage is set while the kubelet holds back a memory limit that is below it.
	ReadUsage bool
}

// Targets returns the pods that have cgroups. The pods may be nil.
func Targets(pods *polldata.Pods) []Target {
	if pods == nil {
		return nil
	}
	targets := make([]Target, 0, len(pods.ByNodeUID))
	for _, pod := range pods.ByNodeUID {
		if pod.Status.Finished() || pod.Status.StartedAt.IsZero() {
			continue
		}
		target := Target{NodeUID: pod.NodeUID, RuntimeIDs: make([]string, 0, len(pod.Containers))}
		target.ReadUsage = slices.ContainsFunc(pod.Status.Reported, func(state snapshot.ResizeState) bool { return state.Cause == snapshot.CauseMemoryInUse })
		for i := range pod.Containers {
			if id := pod.Containers[i].RuntimeID; id != "" {
				target.RuntimeIDs = append(target.RuntimeIDs, id)
			}
		}
		targets = append(targets, target)
	}
	return targets
}

// Reader remembers where cgroups are, so that a poll of an unchanged node lists no directory.
type Reader struct {
	root        string
	layout      *layout
	groups      map[string]*group
	files       fileReader
	poll        int
	last        *polldata.Cgroups
	allPodsCPUs idList
}

type group struct {
	path string
	// directories has two entries under crun, which puts the processes in a child.
	directories       []directory
	isContainer       bool
	value             *snapshot.Cgroup
	cpus, memoryNodes idList
	lastPoll          int
}

// NewReader returns a Reader of the cgroup file system mounted at root.
func NewReader(root string) *Reader {
	return &Reader{root: root, groups: map[string]*group{}, files: fileReader{buffer: make([]byte, maxFileSize+1), sets: map[string]snapshot.IDSet{}}}
}

// Read returns the same pointer while nothing differs. A failure of one file comes with the other files' data.
//
// Cgroups are most of a poll's cost and rarely change, so every other call reads only the new ones and those of the
// pods in doubt.
func (r *Reader) Read(targets []Target, focus polldata.Focus) (*polldata.Cgroups, *snapshot.Failure) {
	if err := r.locate(targets); err != nil {
		r.layout = nil
		return nil, r.failure(err)
	}
	r.poll++
	readAll := r.poll%2 == 0 || r.files.failure != nil
	r.files.failure = nil
	clear(r.files.sets)
	r.files.enter(filepath.Join(r.layout.memory, r.layout.kubepods[0]))
	defer r.files.leave()
	changed := r.last == nil
	if readAll || changed {
		before := r.allPodsCPUs.text
		r.allPodsCPUs = r.files.idList(r.layout.directory(r.layout.kubepods[0]).cpus, r.allPodsCPUs)
		changed = changed || r.allPodsCPUs.text != before
	}
	for _, target := range targets {
		due := readAll || target.ReadUsage || focus.InDoubt[target.NodeUID]
		changed = r.refresh(target.NodeUID, due, extras{usage: target.ReadUsage}) || changed
		for _, id := range target.RuntimeIDs {
			changed = r.refresh(id, due, extras{usage: target.ReadUsage, memoryNodes: focus.PinnedMemory[id]}) || changed
		}
	}
	for id, group := range r.groups {
		if group.lastPoll != r.poll {
			delete(r.groups, id)
			changed = true
		}
	}
	if changed {
		r.last = &polldata.Cgroups{ByID: make(map[string]*snapshot.Cgroup, len(r.groups)), AllPodsCPUs: r.allPodsCPUs.set}
		for id, group := range r.groups {
			r.last.ByID[id] = group.value
		}
	}
	if len(r.groups) == 0 && r.files.failure == nil && anyRunning(targets) {
		r.layout = nil
		return nil, r.failure(errNoPods)
	}
	return r.last, r.files.failure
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

// locate finds the cgroups that are not known yet.
func (r *Reader) locate(targets []Target) (err error) {
	if r.layout == nil {
		if r.layout, err = findLayout(r.root); err != nil {
			return err
		}
	}
	var podPaths map[string]string
	for _, target := range targets {
		if r.groups[target.NodeUID] == nil {
			if podPaths == nil {
				if podPaths, err = r.layout.podPaths(); err != nil {
					return err
				}
			}
			path, found := podPaths[target.NodeUID]
			if !found {
				continue
			}
			r.groups[target.NodeUID] = &group{path: path, directories: []directory{r.layout.directory(path)}}
		}
		for _, id := range target.RuntimeIDs {
			if r.groups[id] == nil {
				r.locateContainer(r.groups[target.NodeUID].path, id)
			}
		}
	}
	return nil
}

// locateContainer finds nothing for a container that has just ended, or that runs in a virtual machine.
func (r *Reader) locateContainer(podPath, id string) {
	names, _ := subdirectories(filepath.Join(r.layout.memory, podPath))
	for _, name := range names {
		if found, isContainer := containerID(name); !isContainer || found != id {
			continue
		}
		path := filepath.Join(podPath, name)
		r.groups[id] = &group{isContainer: true, directories: []directory{r.layout.directory(path)}}
		if child := filepath.Join(path, "container"); exists(filepath.Join(r.layout.memory, child)) {
			r.groups[id].directories = append(r.groups[id].directories, r.layout.directory(child))
		}
	}
}

// extras are the files that are read only where they matter.
type extras struct{ usage, memoryNodes bool }

// refresh reads one cgroup if it is due or new, and reports whether it changed.
func (r *Reader) refresh(id string, due bool, wanted extras) bool {
	group := r.groups[id]
	if group == nil {
		return false
	}
	var now, before snapshot.Cgroup
	if group.value != nil {
		if !due {
			group.lastPoll = r.poll
			return false
		}
		before = *group.value
	}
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
		if wanted.memoryNodes || group.value == nil { // nothing says yet whether a new container has any
			memoryNodes = r.files.idList(innermost.memoryNodes, memoryNodes)
		}
	}
	if wanted.usage {
		now.MemoryAboveUse = r.files.memoryAboveUse(&group.directories[0])
	}
	if now.Limits == before.Limits && now.MemoryAboveUse == before.MemoryAboveUse && cpus.text == group.cpus.text && memoryNodes.text == group.memoryNodes.text {
		return false
	}
	if group.isContainer && !slices.ContainsFunc(now.Limits[:], snapshot.Amount.IsSet) {
		now.HasProcesses = r.files.hasProcesses(innermost)
	}
	now.CPUs, now.MemoryNodes = cpus.set, memoryNodes.set
	group.value, group.cpus, group.memoryNodes = new(now), cpus, memoryNodes
	return true
}
