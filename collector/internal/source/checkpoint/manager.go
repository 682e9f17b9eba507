package checkpoint

import (
	"maps"
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/startup"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// managerEntries is what a manager gave each container, and each pod as a whole.
type managerEntries struct {
	budget
	pods map[string]*snapshot.CheckpointEntry
	// rendering is the Go value that the checksum covers before Kubernetes 1.37, up to its pod entries. Those are
	// covered too, even when empty, by a 1.36 kubelet with PodLevelResourceManagers on.
	rendering func() (state, podEntries string)
}

func (m *managerEntries) pod(uid string) *snapshot.CheckpointEntry {
	if m.pods == nil {
		m.pods = map[string]*snapshot.CheckpointEntry{}
	}
	if m.pods[uid] == nil {
		m.pods[uid] = &snapshot.CheckpointEntry{UID: uid}
	}
	return m.pods[uid]
}

func (m *managerEntries) sorted() (pods []snapshot.CheckpointEntry) {
	for _, uid := range slices.Sorted(maps.Keys(m.pods)) {
		sortByName(m.pods[uid].Containers)
		pods = append(pods, *m.pods[uid])
	}
	return pods
}

// matches reports whether a kubelet could have written this checksum.
func (m *managerEntries) matches(stored uint64, hasPodEntries bool) bool {
	const end = " Checksum:(checksum.Checksum)0}"
	state, podEntries := m.rendering()
	return (!hasPodEntries && stored == checksum(state+end)) || stored == checksum(state+" PodEntries:"+podEntries+end)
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
		state = object{}
		if err := unwrap(file, "dataChecksum", &state); err != nil {
			return err
		}
	}
	var stored uint64
	if state.get("policyName", &contents.Policy) != nil || file.get("checksum", &stored) != nil {
		return errShape
	}
	var entries managerEntries
	if err := decodeState(contents, state, &entries); err != nil {
		return err
	}
	if !file.has("data") && !entries.matches(stored, file.has("podEntries")) {
		if stored != 0 { // the kubelet does not check a 0
			return errChecksum
		}
		markUnverified(contents)
	}
	contents.Pods = entries.sorted()
	if contents.SharedPool != nil {
		contents.Refusal = startup.CPUFileRefusal(*contents.SharedPool, contents.AssignedCPUs())
	}
	return nil
}
