package join

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// coreMap says who has each thread of each core.
type coreMap struct {
	state   *snapshot.State
	threads map[int][]int
	holders map[int]snapshot.Neighbour
}

func newCoreMap(state *snapshot.State) coreMap {
	m := coreMap{state: state, threads: make(map[int][]int, len(state.CPUs)), holders: make(map[int]snapshot.Neighbour, len(state.CPUs))}
	for i := range state.Pods {
		pod := &state.Pods[i]
		hold := func(container string, cpus snapshot.IDSet) {
			for _, cpu := range cpus.List() {
				m.holders[cpu] = snapshot.Neighbour{CPU: cpu, Pod: &pod.PodRef, Container: container}
			}
		}
		hold("", pod.CPUs)
		for _, kept := range pod.KeptByInit {
			hold(kept.Container, kept.CPUs)
		}
		for j := range pod.Containers {
			hold(pod.Containers[j].Name, pod.Containers[j].Holding.CPUs)
		}
	}
	if len(m.holders) == 0 {
		return m
	}
	for _, cpu := range state.CPUs {
		m.threads[cpu.Core] = append(m.threads[cpu.Core], cpu.ID)
	}
	return m
}

// isolationOf is nil for no CPUs, and for one that the topology lacks.
func (m coreMap) isolationOf(own snapshot.IDSet) *snapshot.Isolation {
	if own.IsEmpty() {
		return nil
	}
	isolation, knowsCaches := &snapshot.Isolation{}, true
	var cores, caches []int
	for _, id := range own.List() {
		cpu := snapshot.FindCPU(m.state.CPUs, id)
		if cpu == nil {
			return nil
		}
		knowsCaches = knowsCaches && cpu.L3 != nil
		if knowsCaches && !slices.Contains(caches, *cpu.L3) {
			caches = append(caches, *cpu.L3)
		}
		if !slices.Contains(cores, cpu.Core) {
			cores = append(cores, cpu.Core)
			m.addCore(isolation, cpu.Core, own)
		}
	}
	if knowsCaches {
		isolation.L3Caches = len(caches)
	}
	return isolation
}

func (m coreMap) addCore(isolation *snapshot.Isolation, core int, own snapshot.IDSet) {
	isShared := false
	for _, thread := range m.threads[core] {
		if own.Contains(thread) {
			continue
		}
		neighbour, isHeld := m.holders[thread]
		if isHeld {
			neighbour.Pod = new(*neighbour.Pod) // so that it keeps no list of pods alive
		}
		pool, allocatable := m.state.SharedPool, m.state.Allocatable
		neighbour.CPU = thread
		neighbour.Reserved = !isHeld && pool != nil && !pool.Contains(thread) && allocatable != nil && !allocatable.CPUs.Contains(thread)
		isolation.Neighbours = append(isolation.Neighbours, neighbour)
		isShared = isShared || !neighbour.Reserved
	}
	isolation.SharedCores += int(oneIf(isShared))
}
