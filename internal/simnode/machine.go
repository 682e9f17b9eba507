package simnode

import (
	"errors"
	"fmt"
	"strconv"

	"k8s.io/utils/cpuset"
)

// Units of memory.
const (
	MiB int64 = 1 << 20
	GiB int64 = 1 << 30
)

// The resources that the memory manager pins.
const (
	Memory    = "memory"
	HugePages = "hugepages-2Mi"
)

// reservedMemory is what the kubelet keeps for the system on NUMA node 0, beyond what is allocatable.
const reservedMemory = GiB

// Machine is a node's hardware. CPUs 2n and 2n+1 share a core, each run of eight shares an L3 cache, and each
// NUMA node is a socket with an equal run of them.
type Machine struct {
	CPUs, NUMANodes int
	// ReservedCPUs are the first so many, which the kubelet keeps for the system.
	ReservedCPUs int
	// MemoryPerNode and HugePagesPerNode are the allocatable bytes.
	MemoryPerNode, HugePagesPerNode int64
}

// DefaultMachine has CPUs 0-15 on NUMA node 0 and 16-31 on node 1, and reserves 0-1.
func DefaultMachine() Machine {
	return Machine{CPUs: 32, NUMANodes: 2, ReservedCPUs: 2, MemoryPerNode: 64 * GiB, HugePagesPerNode: 2 * GiB}
}

// CPURange returns the CPUs from first to last.
func CPURange(first, last int) []int {
	var cpus []int
	for cpu := first; cpu <= last; cpu++ {
		cpus = append(cpus, cpu)
	}
	return cpus
}

func listForm(ids []int) string { return cpuset.New(ids...).String() }

func (m Machine) allCPUs() []int { return CPURange(0, m.CPUs-1) }

// memoryOfNode is what one NUMA node can hand out.
func (m Machine) memoryOfNode(node int) []MemoryBlock {
	blocks := []MemoryBlock{{Resource: Memory, Bytes: m.MemoryPerNode, NUMA: []int{node}}}
	if m.HugePagesPerNode > 0 {
		blocks = append(blocks, MemoryBlock{Resource: HugePages, Bytes: m.HugePagesPerNode, NUMA: []int{node}})
	}
	return blocks
}

func (n *Node) writeMachine() error {
	m := n.machine
	sysfs := map[string]string{"cpu/online": listForm(m.allCPUs()), "node/online": listForm(CPURange(0, m.NUMANodes-1))}
	for node := range m.NUMANodes {
		each := m.CPUs / m.NUMANodes
		sysfs[fmt.Sprintf("node/node%d/cpulist", node)] = listForm(CPURange(node*each, (node+1)*each-1))
	}
	for cpu := range m.CPUs {
		sysfs[fmt.Sprintf("cpu/cpu%d/cache/index3/shared_cpu_list", cpu)] = listForm(CPURange(cpu&^7, min(cpu|7, m.CPUs-1)))
		sysfs[fmt.Sprintf("cpu/cpu%d/topology/physical_package_id", cpu)] = strconv.Itoa(cpu * m.NUMANodes / m.CPUs)
		for _, file := range []string{"core_cpus_list", "thread_siblings_list"} {
			sysfs[fmt.Sprintf("cpu/cpu%d/topology/%s", cpu, file)] = listForm([]int{cpu &^ 1, cpu | 1})
		}
	}
	return errors.Join(
		n.ensureLines(SystemDevices, sysfs),
		n.writeCPUTimes(),
		n.ensureLines(CgroupRoot, map[string]string{"cgroup.controllers": "cpuset cpu io memory hugetlb pids"}),
		n.makeDir(kubepodsCgroup),
		n.makeDir(PodLogs),
	)
}
