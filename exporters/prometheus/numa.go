package prometheus

import "github.com/podresources/podresources-exporter/collector/snapshot"

// numaFamilies returns what the node has handed out and has left.
func numaFamilies() []family {
	figure := func(name, help string, of func(*snapshot.NUMAAccount) *int64) family {
		return family{name: name, help: help, labels: []string{"resource", "unit", "numa_node"}, collect: func(snap *snapshot.Snapshot, s *series) {
			for i := range snap.NUMA {
				if account := &snap.NUMA[i]; of(account) != nil {
					s.add(float64(*of(account)), account.Resource, unitOf(account.Resource), account.NUMA.String())
				}
			}
		}}
	}
	return []family{
		figure("numa_allocatable", "Exclusive CPUs, pinned memory and devices that a NUMA node can hand out.", func(a *snapshot.NUMAAccount) *int64 { return a.Allocatable }),
		figure("numa_assigned", "Exclusive CPUs, pinned memory and devices that live pods hold on a NUMA node.", func(a *snapshot.NUMAAccount) *int64 { return a.Assigned }),
		figure("numa_free", "Exclusive CPUs, pinned memory and devices that are allocatable and unassigned on a NUMA node.", func(a *snapshot.NUMAAccount) *int64 { return a.Free }),
		{
			name: "numa_kernel_free", labels: []string{"resource", "unit", "numa_node"},
			help: "Huge pages that the kernel has left on a NUMA node.",
			collect: func(snap *snapshot.Snapshot, s *series) {
				for _, block := range snap.KernelFreeHugePages {
					s.add(float64(block.Bytes), block.Resource, unitOf(block.Resource), block.NUMA.String())
				}
			},
		}, {
			name: "numa_free_physical_cores", labels: []string{"numa_node"},
			help: "Cores on a NUMA node whose every thread is allocatable and unassigned.",
			collect: func(snap *snapshot.Snapshot, s *series) {
				for _, node := range snap.FreeCores {
					s.add(float64(node.Cores), node.NUMA.String())
				}
			},
		}, {
			name: "shared_pool_cpus",
			help: "Logical CPUs that are left to the containers without exclusive ones.",
			collect: func(snap *snapshot.Snapshot, s *series) {
				if snap.SharedPool != nil {
					s.add(float64(snap.SharedPool.Size()))
				}
			},
		}, {
			name: "shared_pool_info", labels: []string{"cpuset"},
			help: "The CPUs that are left to the containers without exclusive ones, as a list.",
			collect: func(snap *snapshot.Snapshot, s *series) {
				if snap.SharedPool != nil {
					s.add(1, snap.SharedPool.String())
				}
			},
		},
	}
}
