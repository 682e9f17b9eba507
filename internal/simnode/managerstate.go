package simnode

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/dump"
)

// The older checksum of these files hashes a dump of the kubelet's own Go value. So these types have its fields, by
// name and in order, and structChecksum puts its type names in place of theirs.
type (
	stateChecksum uint64

	cpuState struct {
		PolicyName    string                       `json:"policyName"`
		DefaultCPUSet string                       `json:"defaultCpuSet"`
		Entries       map[string]map[string]string `json:"entries,omitempty"`
		Checksum      stateChecksum                `json:"checksum,omitempty"`
	}

	memoryState struct {
		PolicyName   string            `json:"policyName"`
		MachineState numaNodeMap       `json:"machineState"`
		Entries      memoryAssignments `json:"entries,omitempty"`
		Checksum     stateChecksum     `json:"checksum,omitempty"`
	}
	numaNodeMap       map[int]*numaNodeState
	memoryAssignments map[string]map[string][]assignedBlock
	numaNodeState     struct {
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
	assignedBlock struct {
		NUMAAffinity []int               `json:"numaAffinity"`
		Type         corev1.ResourceName `json:"type"`
		Size         uint64              `json:"size"`
	}

	// sealedData repeats a state under a checksum that needs no Go types.
	sealedData struct {
		Data         string `json:"data"`
		DataChecksum uint32 `json:"dataChecksum"`
	}
)

func structChecksum(state any) stateChecksum {
	return stateChecksum(checksum(strings.NewReplacer(
		"simnode.stateChecksum", "checksum.Checksum",
		"simnode.cpuState", "state.CPUManagerCheckpoint",
		"simnode.memoryState", "state.MemoryManagerCheckpoint",
		"simnode.numaNodeMap", "state.NUMANodeMap",
		"simnode.memoryAssignments", "state.ContainerMemoryAssignments",
		"simnode.memoryTable", "state.MemoryTable",
	).Replace(dump.ForHash(state))))
}

func sealData(state any) sealedData {
	data := string(mustJSON(state))
	return sealedData{data, stringChecksum(data)}
}

func (s cpuState) seal() []byte {
	data := sealData(s)
	s.Checksum = structChecksum(&s)
	return mustJSON(struct {
		cpuState
		sealedData
	}{s, data})
}

func (s memoryState) seal() []byte {
	data := sealData(s)
	s.Checksum = structChecksum(&s)
	return mustJSON(struct {
		memoryState
		sealedData
	}{s, data})
}

func (n *Node) cpuState() cpuState {
	state := cpuState{PolicyName: "static", DefaultCPUSet: n.sharedPool, Entries: map[string]map[string]string{}}
	for _, p := range n.runningPods() {
		held := map[string]string{}
		for _, container := range slices.Concat(p.FinishedInit, p.Containers) {
			if len(container.CPUs) > 0 {
				held[container.Name] = listForm(container.CPUs)
				state.Entries[p.nodeUID] = held
			}
		}
	}
	return state
}

func (n *Node) memoryState() memoryState {
	state := memoryState{PolicyName: "Static", MachineState: numaNodeMap{}, Entries: memoryAssignments{}}
	for node := range n.machine.NUMANodes {
		tables := map[corev1.ResourceName]*memoryTable{}
		for _, block := range n.machine.memoryOfNode(node) {
			tables[corev1.ResourceName(block.Resource)] = &memoryTable{TotalMemSize: block.size(), Allocatable: block.size(), Free: block.size()}
		}
		if node == 0 {
			tables[Memory].SystemReserved = uint64(reservedMemory)
			tables[Memory].TotalMemSize += uint64(reservedMemory)
		}
		state.MachineState[node] = &numaNodeState{MemoryMap: tables, Cells: []int{node}}
	}
	for _, p := range n.runningPods() {
		held := map[string][]assignedBlock{}
		for _, container := range p.Containers {
			for _, block := range container.Memory {
				assigned := assignedBlock{block.NUMA, corev1.ResourceName(block.Resource), block.size()}
				state.MachineState.reserve(assigned)
				held[container.Name] = append(held[container.Name], assigned)
				state.Entries[p.nodeUID] = held
			}
		}
	}
	return state
}

// reserve fills a block's NUMA nodes in order.
func (m numaNodeMap) reserve(block assignedBlock) {
	left := block.Size
	for _, id := range block.NUMAAffinity {
		node := m[id]
		if node == nil || node.MemoryMap[block.Type] == nil {
			continue
		}
		table := node.MemoryMap[block.Type]
		taken := min(left, table.Free)
		table.Reserved, table.Free, left = table.Reserved+taken, table.Free-taken, left-taken
		node.NumberOfAssignments++
		node.Cells = block.NUMAAffinity
	}
}

func (b MemoryBlock) size() uint64 { return uint64(max(b.Bytes, 0)) }
