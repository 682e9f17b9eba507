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
	// lastPoll is the last one that had its pod.
	lastPoll int
	// countedPod is the pod as it was when its counters were last considered, and counted what was then read.
	countedPod *polldata.Pod
	counted    polldata.Resources
}

// changesOnlyByWrites is false for a cgroup that has gone, that has no watch, or of which more than settings was read.
func (g *group) changesOnlyByWrites() bool {
	return g != nil && g.watches != nil && g.value != nil && g.value.Memory == nil && (!g.isContainer || g.value.Limits.HasAmount())
}

// locate finds the cgroups that are not known yet. A change of driver moves them all, so it starts from the root.
func (r *Reader) locate(pods []*polldata.Pod) error {
	if r.layout != nil && !slices.ContainsFunc(pods, r.lacksGroup) {
		return nil
	}
	var err error
	r.layout, err = findLayout(r.root)
	if err != nil {
		return err
	}
	for _, pod := range pods {
		path, found := r.layout.podPaths[pod.NodeUID]
		if !found || !r.lacksGroup(pod) {
			continue
		}
		dir := r.layout.directory(path)
		if known := r.groups[pod.NodeUID]; known != nil && known.directories[0] != dir {
			r.drop(pod.NodeUID)
		}
		if r.groups[pod.NodeUID] == nil {
			r.groups[pod.NodeUID] = newGroup(dir, false)
		}
		r.locateContainers(pod, r.layout.containerPaths(path))
	}
	return nil
}

func (r *Reader) drop(id string) {
	r.writes.remove(r.groups[id])
	delete(r.groups, id)
}

func (r *Reader) lacksGroup(pod *polldata.Pod) bool {
	for i := range pod.Containers {
		if id := pod.Containers[i].RuntimeID; id != "" && r.groups[id] == nil {
			return true
		}
	}
	return r.groups[pod.NodeUID] == nil
}

func (r *Reader) locateContainers(pod *polldata.Pod, paths map[string]string) {
	for i := range pod.Containers {
		id := pod.Containers[i].RuntimeID
		path, found := paths[id]
		if !found || r.groups[id] != nil {
			continue
		}
		added := newGroup(r.layout.directory(path), true)
		if child := r.layout.directory(filepath.Join(path, "container")); exists(child.memory) {
			added.directories = append(added.directories, child)
		}
		r.groups[id] = added
	}
}

func newGroup(dir directory, isContainer bool) *group {
	return &group{directories: []directory{dir}, dirs: polldata.CgroupDirs{CPU: dir.cpu, Memory: dir.memory}, isContainer: isContainer}
}
