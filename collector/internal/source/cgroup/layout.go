package cgroup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// kubepodsDepth is how far down a custom cgroupRoot is looked for.
const kubepodsDepth = 4

var errNoKubepods = errors.New("no kubepods cgroup in it, so it is not the node's")

// layout is where one node keeps its pods' cgroups.
type layout struct {
	unified bool
	// The roots of the hierarchies, which on cgroup v2 are all the same.
	cpu, memory, cpuset string
	// kubepods is relative to each of those. A change of driver leaves two until the node reboots.
	kubepods []string
	// podPaths is relative to them too, and has each pod's cgroup by node-side UID.
	podPaths map[string]string
	// The files that hold the CPUs, the NUMA nodes and the memory limit in force.
	cpusFile, memoryNodesFile, memoryLimitFile string
}

// directory is where one cgroup is in each hierarchy.
type directory struct{ cpu, memory, cpuset string }

func (l *layout) directory(path string) directory {
	cpu := filepath.Join(l.cpu, path)
	if l.unified {
		return directory{cpu: cpu, memory: cpu, cpuset: cpu}
	}
	return directory{cpu: cpu, memory: filepath.Join(l.memory, path), cpuset: filepath.Join(l.cpuset, path)}
}

func findLayout(root string) (*layout, error) {
	if _, err := os.ReadDir(root); err != nil {
		return nil, err
	}
	found := &layout{
		unified: true, cpu: root, memory: root, cpuset: root,
		cpusFile: "cpuset.cpus.effective", memoryNodesFile: "cpuset.mems.effective", memoryLimitFile: "memory.max",
	}
	if !exists(filepath.Join(root, "cgroup.controllers")) {
		found = &layout{
			cpu: filepath.Join(root, "cpu,cpuacct"), memory: filepath.Join(root, "memory"), cpuset: filepath.Join(root, "cpuset"),
			cpusFile: "cpuset.effective_cpus", memoryNodesFile: "cpuset.effective_mems", memoryLimitFile: "memory.limit_in_bytes",
		}
		if !exists(found.cpu) {
			found.cpu = filepath.Join(root, "cpu")
		}
	}
	level := []string{"."}
	for range kubepodsDepth {
		var below []string
		for _, parent := range level {
			names, err := subdirectories(filepath.Join(found.memory, parent))
			if errors.Is(err, fs.ErrPermission) && parent == "." {
				return nil, err
			}
			for _, name := range names {
				if isKubepods(name) {
					found.kubepods = append(found.kubepods, filepath.Join(parent, name))
				}
				below = append(below, filepath.Join(parent, name))
			}
		}
		if found.kubepods != nil {
			return found, found.findPods()
		}
		level = below
	}
	return nil, errNoKubepods
}

func isKubepods(name string) bool {
	return name == "kubepods" || name == "kubepods.slice" || strings.HasSuffix(name, "-kubepods.slice")
}

func (l *layout) findPods() error {
	l.podPaths = map[string]string{}
	parents := slices.Clone(l.kubepods)
	for i := 0; i < len(parents); i++ {
		names, err := subdirectories(filepath.Join(l.memory, parents[i]))
		if err != nil {
			return err
		}
		for _, name := range names {
			if uid, isPod := podUID(name); isPod {
				l.podPaths[uid] = filepath.Join(parents[i], name)
			} else if i < len(l.kubepods) { // a QoS class
				parents = append(parents, filepath.Join(parents[i], name))
			}
		}
	}
	return nil
}

// containerPaths is by container ID. It lacks a container that has just ended, or that runs in a virtual machine.
func (l *layout) containerPaths(podPath string) map[string]string {
	names, _ := subdirectories(filepath.Join(l.memory, podPath))
	paths := make(map[string]string, len(names))
	for _, name := range names {
		if id, isContainer := containerID(name); isContainer {
			paths[id] = filepath.Join(podPath, name)
		}
	}
	return paths
}

// podUID reads "pod<uid>" of the cgroupfs driver, and "kubepods-burstable-pod<uid>.slice" of systemd's.
func podUID(name string) (uid string, isPod bool) {
	slice, isSystemd := strings.CutSuffix(name, ".slice")
	if isSystemd {
		name = strings.ReplaceAll(slice[strings.LastIndexByte(slice, '-')+1:], "_", "-")
	}
	uid, isPod = strings.CutPrefix(name, "pod")
	return uid, isPod && uid != ""
}

// containerID reads containerd's and CRI-O's names, under either driver. CRI-O's monitor is no container.
func containerID(name string) (id string, isContainer bool) {
	id = strings.TrimSuffix(name, ".scope")
	id = id[strings.LastIndexAny(id, "-:")+1:]
	return id, id != "" && !strings.Contains(name, "conmon")
}

func subdirectories(path string) ([]string, error) {
	entries, err := os.ReadDir(path)
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
