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

func (l *layout) cpusFile(dir string) file {
	if l.unified {
		return file{dir, "cpuset.cpus.effective"}
	}
	return file{dir, "cpuset.effective_cpus"}
}

func (l *layout) memoryNodesFile(dir string) file {
	if l.unified {
		return file{dir, "cpuset.mems.effective"}
	}
	return file{dir, "cpuset.effective_mems"}
}

func findLayout(root string) (*layout, error) {
	if _, err := os.ReadDir(root); err != nil {
		return nil, err
	}
	found := &layout{unified: true, cpu: root, memory: root, cpuset: root}
	if !exists(filepath.Join(root, "cgroup.controllers")) {
		found = &layout{cpu: filepath.Join(root, "cpu,cpuacct"), memory: filepath.Join(root, "memory"), cpuset: filepath.Join(root, "cpuset")}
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
			return found, nil
		}
		level = below
	}
	return nil, errNoKubepods
}

func isKubepods(name string) bool {
	return name == "kubepods" || name == "kubepods.slice" || strings.HasSuffix(name, "-kubepods.slice")
}

// podPaths returns each pod's cgroup by node-side UID.
func (l *layout) podPaths() (map[string]string, error) {
	paths := map[string]string{}
	parents := slices.Clone(l.kubepods)
	for i := 0; i < len(parents); i++ {
		names, err := subdirectories(filepath.Join(l.memory, parents[i]))
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if uid, isPod := podUID(name); isPod {
				paths[uid] = filepath.Join(parents[i], name)
			} else if i < len(l.kubepods) { // a QoS class
				parents = append(parents, filepath.Join(parents[i], name))
			}
		}
	}
	return paths, nil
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
