package join

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxHoldersOfCPU bounds the neighbours where a kubelet lists one CPU for many containers.
const maxHoldersOfCPU = 4

// coreMap says who has each thread of each core.
type coreMap struct {
	state   *snapshot.State
	threads map[int][]int
	// holders has one for each held CPU, unless the kubelet has given it out twice, as to a sidecar and its app.
	holders map[int][]snapshot.Neighbour
}

func newCoreMap(state *snapshot.State) coreMap {
	if !slices.ContainsFunc(state.Pods, func(pod snapshot.Pod) bool { return !pod.CPUs.IsEmpty() }) {
		return coreMap{}
	}
	m := coreMap{state: state, threads: make(map[int][]int, len(state.CPUs)), holders: make(map[int][]snapshot.Neighbour, len(state.CPUs))}
	for i := range state.Pods {
		pod := &state.Pods[i]
		var named snapshot.IDSet
		hold := func(container string, cpus snapshot.IDSet) {
			for _, cpu := range cpus.List() {
				if len(m.holders[cpu]) < maxHoldersOfCPU {
					m.holders[cpu] = append(m.holders[cpu], snapshot.Neighbour{CPU: cpu, Pod: &pod.PodRef, Container: container})
				}
			}
			named = named.With(cpus)
		}
		for j := range pod.Containers {
			hold(pod.Containers[j].Name, pod.Containers[j].Holding.CPUs)
		}
		for _, kept := range pod.KeptByInit {
			hold(kept.Container, kept.CPUs.Without(named))
		}
		hold("", pod.CPUs.Without(named))
	}
	for _, cpu := range state.CPUs {
		m.threads[cpu.Core] = append(m.threads[cpu.Core], cpu.ID)
	}
	return m
}

// isolationOf is nil for no CPUs, and for one that the topology lacks.
func (m coreMap) isolationOf(pod *snapshot.Pod, container *snapshot.Container) *snapshot.Isolation {
	own := container.Holding.CPUs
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
			m.addCore(isolation, cpu.Core, pod, container)
		}
	}
	if knowsCaches {
		isolation.L3Caches = len(caches)
	}
	return isolation
}

func (m coreMap) addCore(isolation *snapshot.Isolation, core int, pod *snapshot.Pod, container *snapshot.Container) {
	isShared := false
	for _, thread := range m.threads[core] {
		if m.holders[thread] == nil {
			isReserved := m.isReserved(thread)
			isolation.Neighbours = append(isolation.Neighbours, snapshot.Neighbour{CPU: thread, Reserved: isReserved})
			isShared = isShared || !isReserved
		}
		for _, holder := range m.holders[thread] {
			if *holder.Pod == pod.PodRef && holder.Container == container.Name {
				continue
			}
			holder.Pod = new(*holder.Pod) // so that it keeps no list of pods alive
			isolation.Neighbours = append(isolation.Neighbours, holder)
			isShared = true
		}
	}
	if isShared {
		isolation.SharedCores++
	}
}

// isReserved reports whether a CPU that nobody holds is known to be kept from all containers.
func (m coreMap) isReserved(cpu int) bool {
	pool, allocatable := m.state.SharedPool, m.state.Allocatable
	return pool != nil && !pool.Contains(cpu) && allocatable != nil && !allocatable.CPUs.Contains(cpu)
}
