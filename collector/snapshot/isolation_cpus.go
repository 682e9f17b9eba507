package snapshot

// CPUsOnSharedCores returns the exclusive CPUs of which another thread is another container's, or in the shared pool.
func (s *State) CPUsOnSharedCores() IDSet {
	coreOf := make(map[int]int, len(s.CPUs))
	for _, cpu := range s.CPUs {
		coreOf[cpu.ID] = cpu.Core
	}
	var found []int
	for i := range s.Pods {
		for j := range s.Pods[i].Containers {
			c := &s.Pods[i].Containers[j]
			if c.Isolation == nil {
				continue
			}
			isShared := map[int]bool{}
			for _, neighbour := range c.Isolation.Neighbours {
				core := coreOf[neighbour.CPU]
				isShared[core] = isShared[core] || !neighbour.Reserved
			}
			for _, id := range c.Holding.CPUs.List() {
				if core, known := coreOf[id]; known && isShared[core] {
					found = append(found, id)
				}
			}
		}
	}
	return NewIDSet(found...)
}

// DisturbedCPUs returns the exclusive CPUs on which other tasks have lately disturbed a container.
func (s *Snapshot) DisturbedCPUs() (cpus IDSet) {
	for i := range s.Interference {
		cpus = cpus.With(s.Interference[i].DisturbedCPUs)
	}
	return cpus
}
