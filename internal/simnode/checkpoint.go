package simnode

import (
	"encoding/json"
	"fmt"
	"hash/fnv"

	corev1 "k8s.io/api/core/v1"
)

// SealCheckpoint wraps a JSON text and its checksum as the kubelet does for its allocation and actuation checkpoints.
func SealCheckpoint(data string) []byte {
	return fmt.Appendf(nil, `{"data":%s,"checksum":%d}`, mustJSON(data), checksum(data))
}

func checksum(data string) uint32 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte("(string)" + data))
	return hash.Sum32()
}

// mustJSON is for this package's own types, none of which can fail to encode.
func mustJSON(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("encoding %T: %v", value, err))
	}
	return encoded
}

type sizeEntry struct {
	ContainerResources   map[string]corev1.ResourceRequirements
	PodLevelResources    *corev1.ResourceRequirements
	EmptyDirVolumeLimits map[string]string
}

func (n *Node) sizeCheckpoint(sizeOf func(p *podState, container string) Size) []byte {
	entries := map[string]sizeEntry{}
	for _, p := range n.pods {
		if p.rejected() {
			continue
		}
		entry := sizeEntry{
			ContainerResources: map[string]corev1.ResourceRequirements{},
			PodLevelResources:  sizes{WholePod: sizeOf(p, WholePod)}.podLevel(),
		}
		for _, c := range p.Containers {
			entry.ContainerResources[c.Name] = c.requirements(sizeOf(p, c.Name))
		}
		entries[p.nodeUID] = entry
	}
	return SealCheckpoint(string(mustJSON(struct {
		Entries map[string]sizeEntry `json:"entries,omitempty"`
	}{entries})))
}

func (n *Node) writeCheckpoints() error {
	for _, file := range []struct {
		path    string
		content []byte
	}{
		{CPUManagerState, sealState(n.cpuState())},
		{MemoryManagerState, sealState(n.memoryState())},
		{AllocatedCheckpoint, n.sizeCheckpoint(func(p *podState, container string) Size { return p.allocated[container] })},
		{ActuatedCheckpoint, n.sizeCheckpoint(func(p *podState, container string) Size { return p.actuated.enforced(container) })},
	} {
		if n.written[file.path] == string(file.content) {
			continue
		}
		if err := n.WriteFile(file.path, file.content); err != nil {
			return err
		}
		n.written[file.path] = string(file.content)
	}
	return nil
}
