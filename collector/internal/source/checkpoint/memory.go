package checkpoint

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/dump"

	"github.com/podresources/podresources-exporter/collector/kubelet/startup"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const memoryLayout = "memory manager"

// The checksum covers the names, types and order of these fields, so they must stay the kubelet's.
type (
	numaNodes map[int]*numaNode
	numaNode  struct {
		NumberOfAssignments int                                  `json:"numberOfAssignments"`
		MemoryMap           map[corev1.ResourceName]*memoryTable `json:"memoryMap"`
		Cells               []int                                `json:"cells"`
	}
	memoryTable struct {
		TotalMemSize   uint64 `json:"total"`
		SystemReserved uint64 `json:"systemReserved"`
		Allocatable    uint64 `json:"allocatable"`
		Reserved       uint64 `json:"reserved"`
		Free           uint64 `json:"free"`
	}
	memoryAssignments    map[string]map[string][]memoryBlock
	podMemoryAssignments map[string]struct{ MemoryBlocks []memoryBlock }
	memoryBlock          struct {
		NUMAAffinity []int               `json:"numaAffinity"`
		Type         corev1.ResourceName `json:"type"`
		Size         uint64              `json:"size"`
	}
)

func (d *decoder) decodeMemoryState(state object) error {
	nodes, containers := numaNodes{}, memoryAssignments{}
	pods := podMemoryAssignments{}
	if errors.Join(state.get("machineState", &nodes), state.get("entries", &containers), state.get("podEntries", &pods)) != nil {
		return errShape
	}
	if err := d.spend(memoryEntries(nodes, containers, pods)); err != nil {
		return err
	}
	d.rendering = func() (string, string) {
		kubeletNames := strings.NewReplacer("checkpoint.numaNodes", "state.NUMANodeMap", "checkpoint.memoryTable", "state.MemoryTable",
			"checkpoint.memoryAssignments", "state.ContainerMemoryAssignments", "checkpoint.podMemoryAssignments", "state.PodMemoryAssignments",
			"checkpoint.memoryBlock", "state.Block")
		return kubeletNames.Replace("(*state.MemoryManagerCheckpoint){PolicyName:(string)" + d.Policy +
			" MachineState:" + dump.ForHash(nodes) + " Entries:" + dump.ForHash(containers)), kubeletNames.Replace(dump.ForHash(pods))
	}
	var pinned, total, reserved []memoryBlock
	d.Groups = map[int]snapshot.IDSet{}
	file := startup.MemoryFile{Accounts: map[int]startup.MemoryAccount{}, HasPodEntries: len(pods) > 0}
	for id, node := range nodes {
		if node == nil {
			return errShape
		}
		d.Groups[id] = snapshot.NewIDSet(node.Cells...)
		file.Accounts[id] = startup.MemoryAccount{Assignments: node.NumberOfAssignments, Group: d.Groups[id], Pinned: map[string]uint64{}}
		for resource, table := range node.MemoryMap {
			if table == nil {
				return errShape
			}
			file.Accounts[id].Pinned[string(resource)] = table.Reserved
			pinned = append(pinned, memoryBlock{NUMAAffinity: []int{id}, Type: resource, Size: table.Reserved})
			total = append(total, memoryBlock{NUMAAffinity: []int{id}, Type: resource, Size: table.TotalMemSize})
			reserved = append(reserved, memoryBlock{NUMAAffinity: []int{id}, Type: resource, Size: table.SystemReserved})
		}
	}
	d.PinnedByNode, d.TotalByNode, d.ReservedByNode = memoryBlocks(pinned), memoryBlocks(total), memoryBlocks(reserved)
	// The blocks are in order, so that the same file gives the same refusal.
	for _, uid := range slices.Sorted(maps.Keys(containers)) {
		pod := d.pod(uid)
		for _, name := range slices.Sorted(maps.Keys(containers[uid])) {
			blocks := containers[uid][name]
			pod.Containers = append(pod.Containers, snapshot.CheckpointEntry{Name: name, Memory: memoryBlocks(blocks)})
			for _, block := range blocks {
				file.Blocks = append(file.Blocks, startup.MemoryBlock{NUMA: block.NUMAAffinity, Resource: string(block.Type), Bytes: block.Size})
			}
		}
	}
	if d.Policy == "Static" {
		d.Refusal, d.RefusalMayPass = file.Refusal()
	}
	for uid, entry := range pods {
		d.pod(uid).Memory = memoryBlocks(entry.MemoryBlocks)
	}
	return nil
}

// memoryEntries also counts the NUMA nodes of each block, since the groups are compared node by node.
func memoryEntries(nodes numaNodes, containers memoryAssignments, pods podMemoryAssignments) int {
	entries := len(nodes) + entriesIn(containers) + len(pods)
	for _, node := range nodes {
		if node != nil {
			entries += len(node.MemoryMap) + len(node.Cells)
		}
	}
	count := func(blocks []memoryBlock) {
		for _, block := range blocks {
			entries += max(len(block.NUMAAffinity), 1)
		}
	}
	for _, byName := range containers {
		for _, blocks := range byName {
			count(blocks)
		}
	}
	for _, pod := range pods {
		count(pod.MemoryBlocks)
	}
	return entries
}

func memoryBlocks(blocks []memoryBlock) []snapshot.MemoryBlock {
	var converted []snapshot.MemoryBlock
	for _, block := range blocks {
		if block.Size <= math.MaxInt64 {
			converted = append(converted, snapshot.MemoryBlock{Resource: string(block.Type), Bytes: int64(block.Size), NUMA: snapshot.NewIDSet(block.NUMAAffinity...)})
		}
	}
	slices.SortFunc(converted, snapshot.MemoryBlock.Compare)
	return converted
}
