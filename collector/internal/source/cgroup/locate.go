package cgroup

import (
	"path/filepath"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// group is the cgroup of a pod or a container.
type group struct {
	// directories has two entries under crun, which puts the processes in a child.
	directories []directory
	dirs        polldata.CgroupDirs
	isContainer bool
	// value is nil until it is read. pod is its pod as it was then.
	value *snapshot.Cgroup
	pod   *polldata.Pod
	// watches is nil unless every write to it is told of, by isWritten.
	watches   []int32
	isWritten bool
	// lastPoll is the last one that had it among its targets.
	lastPoll int
	// countedPod is the pod as it was when its counters were last considered, and counted what was then read.
	countedPod *polldata.Pod
	counted    polldata.Resources
}

// changesOnlyByWrites is false for a cgroup that has gone, that has no watch, or of which more than settings was read.
func (g *group) changesOnlyByWrites() bool {
	return g != nil && g.watches != nil && g.value != nil && g.value.Memory == nil && (!g.isContainer || hasLimit(g.value))
}

// locate finds the cgroups that are not known yet. A change of driver moves them all, so it starts from the root.
func (r *Reader) locate(targets []Target) error {
	if r.layout != nil && !slices.ContainsFunc(targets, r.lacksGroup) {
		return nil
	}
	var err error
	r.layout, err = findLayout(r.root)
	if err != nil {
		return err
	}
	podPaths, err := r.layout.podPaths()
	if err != nil {
		return err
	}
	for _, target := range targets {
		path, found := podPaths[target.NodeUID]
		if !found || !r.lacksGroup(target) {
			continue
		}
		if known := r.groups[target.NodeUID]; known != nil && known.directories[0] != r.layout.directory(path) {
			r.drop(target.NodeUID)
		}
		if r.groups[target.NodeUID] == nil {
			r.groups[target.NodeUID] = r.newGroup(false, path)
		}
		r.locateContainers(path, target.RuntimeIDs)
	}
	return nil
}

func (r *Reader) drop(id string) {
	r.writes.remove(r.groups[id])
	delete(r.groups, id)
}

func (r *Reader) lacksGroup(target Target) bool {
	isUnknown := func(id string) bool { return r.groups[id] == nil }
	return isUnknown(target.NodeUID) || slices.ContainsFunc(target.RuntimeIDs, isUnknown)
}

// locateContainers finds nothing for a container that has just ended, or that runs in a virtual machine.
func (r *Reader) locateContainers(podPath string, ids []string) {
	names, _ := subdirectories(filepath.Join(r.layout.memory, podPath))
	pathOf := make(map[string]string, len(names))
	for _, name := range names {
		if id, isContainer := containerID(name); isContainer {
			pathOf[id] = filepath.Join(podPath, name)
		}
	}
	for _, id := range ids {
		path, found := pathOf[id]
		if !found || r.groups[id] != nil {
			continue
		}
		if child := filepath.Join(path, "container"); exists(filepath.Join(r.layout.memory, child)) {
			r.groups[id] = r.newGroup(true, path, child)
		} else {
			r.groups[id] = r.newGroup(true, path)
		}
	}
}

func (r *Reader) newGroup(isContainer bool, paths ...string) *group {
	added := &group{isContainer: isContainer}
	for _, path := range paths {
		added.directories = append(added.directories, r.layout.directory(path))
	}
	added.dirs = polldata.CgroupDirs{CPU: added.directories[0].cpu, Memory: added.directories[0].memory}
	return added
}
