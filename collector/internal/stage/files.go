package stage

import (
	"cmp"
	"slices"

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
	i, found := slices.BinarySearchFunc(contents.Pods, nodeUID, func(entry snapshot.CheckpointEntry, uid string) int { return cmp.Compare(entry.UID, uid) })
	if !found {
		return nil
	}
	return &contents.Pods[i]
}

// EntryNamed returns a container's or a volume's entry, or an empty one where none has the name.
func EntryNamed(entries []snapshot.CheckpointEntry, name string) snapshot.CheckpointEntry {
	for i := range entries {
		if entries[i].Name == name {
			return entries[i]
		}
	}
	return snapshot.CheckpointEntry{}
}
