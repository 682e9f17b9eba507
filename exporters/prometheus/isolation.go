package prometheus

import (
	"math"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// isolationFamilies returns what exclusive CPUs share by the layout of the machine.
func isolationFamilies() []family {
	return []family{{
		name: "container_shared_cores", labels: containerLabels(),
		help: "Cores of a container's exclusive CPUs whose other thread is another container's, or in the shared pool.",
		ofPods: perContainer(func(c *snapshot.Container, s *series) {
			if c.Isolation != nil {
				s.add(float64(c.Isolation.SharedCores))
			}
		}),
	}, {
		name: "container_l3_caches", labels: containerLabels(),
		help: "L3 caches that a container's exclusive CPUs span.",
		ofPods: perContainer(func(c *snapshot.Container, s *series) {
			if c.Isolation != nil && c.Isolation.L3Caches > 0 {
				s.add(float64(c.Isolation.L3Caches))
			}
		}),
	}}
}

// interferenceFamilies returns what is measured of them, which changes with every poll.
func interferenceFamilies() []family {
	each := func(collect func(*snapshot.Interference, *series)) func(*snapshot.Snapshot, *series) {
		return func(snap *snapshot.Snapshot, s *series) {
			for i := range snap.Interference {
				measured := &snap.Interference[i]
				s.about(measured.Pod.Namespace, measured.Pod.Name, measured.Pod.UID, measured.Container)
				collect(measured, s)
			}
		}
	}
	return []family{{
		name: "container_foreign_cpu_seconds_total", labels: containerLabels("by"), counter: true,
		help: "Time that a container's exclusive CPUs have spent on other tasks, and on interrupts.",
		collect: each(func(measured *snapshot.Interference, s *series) {
			if measured.InterruptSeconds != nil {
				s.add(math.Floor(*measured.InterruptSeconds*1000)/1000, "interrupts")
			}
			if measured.TaskSeconds != nil {
				s.add(math.Floor(*measured.TaskSeconds*1000)/1000, "tasks")
			}
		}),
	}, {
		name: "container_remote_memory_bytes", labels: containerLabels(),
		help: "A pinned container's anonymous memory on NUMA nodes where it has no CPU.",
		collect: each(func(measured *snapshot.Interference, s *series) {
			if measured.RemoteMemoryBytes != nil {
				s.add(float64(*measured.RemoteMemoryBytes))
			}
		}),
	}}
}
