package cgroup

import (
	"path/filepath"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
)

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
			r.groups[target.NodeUID] = r.newGroup(false, path)
		}
		if slices.ContainsFunc(target.RuntimeIDs, func(id string) bool { return r.groups[id] == nil }) {
			r.locateContainers(r.groups[target.NodeUID].paths[0], target.RuntimeIDs)
		}
	}
	return nil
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
	added := &group{isContainer: isContainer, paths: paths}
	for _, path := range paths {
		added.directories = append(added.directories, r.layout.directory(path))
	}
	added.dirs = polldata.CgroupDirs{CPU: added.directories[0].quota.dir, Memory: added.directories[0].memory.dir}
	return added
}
