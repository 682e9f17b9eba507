package polldata

import (
	"sort"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Role is what a state file tells. It indexes Files.
type Role int

// The roles.
const (
	AllocatedFile Role = iota
	ActuatedFile
	CPUFile
	MemoryFile
	DRAFile
	// Roles is their number.
	Roles
)

// Files is the state files as they are now, intact or not.
type Files [Roles]*snapshot.CheckpointContents

// Entry returns the pod with this node-side UID, or nil. The contents may be nil.
func Entry(contents *snapshot.CheckpointContents, nodeUID string) *snapshot.CheckpointEntry {
	if contents == nil {
		return nil
	}
	// The package slices would copy each entry that it compares.
	i, found := sort.Find(len(contents.Pods), func(i int) int { return strings.Compare(nodeUID, contents.Pods[i].UID) })
	if !found {
		return nil
	}
	return &contents.Pods[i]
}

// EntryNamed returns a container's or a volume's entry, or an empty one where none has the name. The entries are sorted.
func EntryNamed(entries []snapshot.CheckpointEntry, name string) snapshot.CheckpointEntry {
	i, found := sort.Find(len(entries), func(i int) int { return strings.Compare(name, entries[i].Name) })
	if !found {
		return snapshot.CheckpointEntry{}
	}
	return entries[i]
}

// UnaccountedCPUs returns those of some CPUs that the CPU manager has in neither its pool nor any entry, and so cannot
// hand out. The manager may be nil.
func UnaccountedCPUs(manager *snapshot.CheckpointContents, cpus snapshot.IDSet) snapshot.IDSet {
	if manager == nil || manager.SharedPool == nil || (manager.SharedPool.IsEmpty() && len(manager.Pods) == 0) { // the kubelet fills a new file
		return snapshot.IDSet{}
	}
	return cpus.Without(*manager.SharedPool).Without(manager.AssignedCPUs())
}

// LayoutWithResizeStatus is the one layout of the allocation checkpoint that says what state a resize is in.
const LayoutWithResizeStatus = "1.27-1.31"
