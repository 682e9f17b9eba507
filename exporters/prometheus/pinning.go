package prometheus

import (
	"strconv"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// pinningFamilies returns the exclusive CPUs and pinned memory of containers and pods.
func pinningFamilies() []family {
	count := func(cpus snapshot.IDSet, s *series) {
		if !cpus.IsEmpty() {
			s.add(float64(cpus.Size()))
		}
	}
	list := func(cpus snapshot.IDSet, s *series) {
		if !cpus.IsEmpty() {
			s.add(1, cpus.String())
		}
	}
	blocks := func(memory []snapshot.MemoryBlock, s *series) {
		for _, block := range memory {
			s.add(float64(block.Bytes), block.Resource, block.NUMA.String())
		}
	}
	return append(isolationFamilies(), []family{{
		name: "container_exclusive_cpus", labels: containerLabels(),
		help:   "Logical CPUs that a container has to itself.",
		ofPods: perContainer(func(c *snapshot.Container, s *series) { count(c.Holding.CPUs, s) }),
	}, {
		name: "container_cpuset_info", labels: containerLabels("cpuset"),
		help:   "A container's exclusive CPUs, as a list.",
		ofPods: perContainer(func(c *snapshot.Container, s *series) { list(c.Holding.CPUs, s) }),
	}, {
		name: "container_kernel_cpuset_info", labels: containerLabels("cpuset"),
		help:   "The CPUs to which something other than the kubelet has pinned a container, as a list.",
		ofPods: perContainer(func(c *snapshot.Container, s *series) { list(c.KernelCPUs, s) }),
	}, {
		name: "container_cpu_info", labels: containerLabels("cpu", "numa_node"),
		help: "One exclusive CPU of a container.",
		ofPods: func(snap *snapshot.Snapshot, s *series) {
			perContainer(func(c *snapshot.Container, s *series) {
				for _, cpu := range c.Holding.CPUs.List() {
					s.add(1, strconv.Itoa(cpu), snapshot.NodeOfCPU(snap.CPUs, cpu).String())
				}
			})(snap, s)
		},
	}, {
		name: "container_pinned_memory_bytes", labels: containerLabels("resource", "numa_node"),
		help:   "A block of memory or huge pages that is pinned for a container, over all the NUMA nodes named.",
		ofPods: perContainer(func(c *snapshot.Container, s *series) { blocks(c.Holding.Memory, s) }),
	}, {
		name: "container_numa_aligned", labels: containerLabels(),
		help: "1 if one NUMA node has all the CPUs that a container may run on, its pinned memory and its devices, else 0.",
		ofPods: perContainer(func(c *snapshot.Container, s *series) {
			if c.NUMAAligned != nil {
				s.add(oneIf(*c.NUMAAligned))
			}
		}),
	}, {
		name: "pod_exclusive_cpus", labels: podLabels(),
		help:   "Logical CPUs that a pod has to itself, its containers' included.",
		ofPods: perPod(func(pod *snapshot.Pod, s *series) { count(pod.CPUs, s) }),
	}, {
		name: "pod_cpuset_info", labels: podLabels("cpuset"),
		help:   "A pod's exclusive CPUs, its containers' included, as a list.",
		ofPods: perPod(func(pod *snapshot.Pod, s *series) { list(pod.CPUs, s) }),
	}, {
		name: "pod_pinned_memory_bytes", labels: podLabels("resource", "numa_node"),
		help:   "Memory or huge pages that are pinned for a pod, its containers' included.",
		ofPods: perPod(func(pod *snapshot.Pod, s *series) { blocks(pod.Memory, s) }),
	}}...)
}
