package simnode

import (
	"fmt"
	"slices"
	"strings"
)

type (
	cpuState struct {
		PolicyName    string                       `json:"policyName"`
		DefaultCPUSet string                       `json:"defaultCpuSet"`
		Entries       map[string]map[string]string `json:"entries,omitempty"`
	}
	memoryState struct {
		PolicyName   string                              `json:"policyName"`
		MachineState numaNodeMap                         `json:"machineState"`
		Entries      map[string]map[string][]MemoryBlock `json:"entries,omitempty"`
	}
	numaNodeMap   map[int]*numaNodeState
	numaNodeState struct {
		NumberOfAssignments int                     `json:"numberOfAssignments"`
		MemoryMap           map[string]*memoryTable `json:"memoryMap"`
		Cells               []int                   `json:"cells"`
	}
	memoryTable struct {
		TotalMemSize   int64 `json:"total"`
		SystemReserved int64 `json:"systemReserved"`
		Allocatable    int64 `json:"allocatable"`
		Reserved       int64 `json:"reserved"`
		Free           int64 `json:"free"`
	}
)

// sealState repeats a manager's state under its checksum. It leaves out the second checksum that a real file has,
// which is only for a kubelet that is rolled back to before 1.37.
func sealState(state any) []byte {
	data := string(mustJSON(state))
	return fmt.Appendf(nil, `%s,"data":%s,"dataChecksum":%d}`, strings.TrimSuffix(data, "}"), mustJSON(data), checksum(data))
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
	state := memoryState{PolicyName: "Static", MachineState: numaNodeMap{}, Entries: map[string]map[string][]MemoryBlock{}}
	for node := range n.machine.NUMANodes {
		tables := map[string]*memoryTable{}
		for _, block := range n.machine.memoryOfNode(node) {
			tables[block.Resource] = &memoryTable{TotalMemSize: block.Bytes, Allocatable: block.Bytes, Free: block.Bytes}
		}
		if node == 0 {
			tables[Memory].SystemReserved = reservedMemory
			tables[Memory].TotalMemSize += reservedMemory
		}
		state.MachineState[node] = &numaNodeState{MemoryMap: tables, Cells: []int{node}}
	}
	for _, p := range n.runningPods() {
		held := map[string][]MemoryBlock{}
		for _, container := range p.Containers {
			for _, block := range container.Memory {
				state.MachineState.reserve(block)
				held[container.Name] = container.Memory
				state.Entries[p.nodeUID] = held
			}
		}
	}
	return state
}

// reserve fills a block's NUMA nodes in order.
func (m numaNodeMap) reserve(block MemoryBlock) {
	left := block.Bytes
	for _, id := range block.NUMA {
		node := m[id]
		if node == nil || node.MemoryMap[block.Resource] == nil {
			continue
		}
		table := node.MemoryMap[block.Resource]
		taken := min(left, table.Free)
		table.Reserved += taken
		table.Free -= taken
		left -= taken
		node.NumberOfAssignments++
		node.Cells = block.NUMA
	}
}
