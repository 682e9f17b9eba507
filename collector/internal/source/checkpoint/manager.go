package checkpoint

import (
	"maps"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// managerEntries is what a manager gave each container, and each pod as a whole.
type managerEntries struct {
	pods map[string]*snapshot.CheckpointEntry
	// rendering is the Go value that the checksum covers before Kubernetes 1.37.
	rendering func() string
}

func (m *managerEntries) pod(uid string) *snapshot.CheckpointEntry {
	if m.pods[uid] == nil {
		m.pods[uid] = &snapshot.CheckpointEntry{UID: uid}
	}
	return m.pods[uid]
}

// decodeManager reads the CPU manager's or the memory manager's state.
func decodeManager(contents *snapshot.CheckpointContents, file object) error {
	decodeState := decodeCPUState
	switch {
	case file.has("defaultCpuSet"):
		contents.Layout = cpuLayout
	case file.has("machineState"):
		contents.Layout, decodeState = memoryLayout, decodeMemoryState
	default:
		return errLayout
	}
	state := file
	if file.has("data") {
		var err error
		if state, err = unwrap(file, "dataChecksum"); err != nil {
			return err
		}
	}
	var stored uint64
	if state.get("policyName", &contents.Policy) != nil || file.get("checksum", &stored) != nil {
		return errShape
	}
	entries := managerEntries{pods: map[string]*snapshot.CheckpointEntry{}}
	if err := decodeState(contents, state, &entries); err != nil {
		return err
	}
	if !file.has("data") && stored != checksum(entries.rendering()) {
		// The kubelet does not check a 0, and how 1.36 renders pod entries is unconfirmed.
		if stored != 0 && !file.has("podEntries") {
			return errChecksum
		}
		markUnverified(contents)
	}
	for _, uid := range slices.Sorted(maps.Keys(entries.pods)) {
		sortByName(entries.pods[uid].Containers)
		contents.Pods = append(contents.Pods, *entries.pods[uid])
	}
	return nil
}
