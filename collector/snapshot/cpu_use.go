package snapshot

// CPUUse says what a logical CPU is used for.
type CPUUse string

// The uses.
const (
	CPUHeld CPUUse = "held"
	// CPUContested is held by more than one pod.
	CPUContested CPUUse = "contested"
	CPUReserved  CPUUse = "reserved"
	CPUShared    CPUUse = "shared"
	// CPUUnlisted is in neither the shared pool nor a running container.
	CPUUnlisted CPUUse = "unlisted"
	CPUUnknown  CPUUse = "unknown"
)

// UsedCPU is a logical CPU with its use.
type UsedCPU struct {
	CPU
	Use CPUUse
	// SharesCore is set for an exclusive CPU of which another thread is another container's, or in the shared pool.
	SharesCore bool
	// Disturbed is set for an exclusive CPU on which other tasks have lately disturbed a container.
	Disturbed bool
}

// UsedCPUs returns each of CPUs with its use.
func (s *Snapshot) UsedCPUs() []UsedCPU {
	holdingPods := map[int]int{}
	for i := range s.Pods {
		for _, id := range s.Pods[i].HeldCPUs().List() {
			holdingPods[id]++
		}
	}
	var disturbed IDSet
	for i := range s.Interference {
		disturbed = disturbed.With(s.Interference[i].DisturbedCPUs)
	}
	onSharedCores := s.cpusOnSharedCores()
	used := make([]UsedCPU, len(s.CPUs))
	for i, cpu := range s.CPUs {
		used[i] = UsedCPU{
			CPU:        cpu,
			Use:        s.useOfCPU(cpu.ID, holdingPods[cpu.ID]),
			SharesCore: onSharedCores[cpu.ID],
			Disturbed:  disturbed.Contains(cpu.ID),
		}
	}
	return used
}

func (s *Snapshot) useOfCPU(id, holdingPods int) CPUUse {
	// Without the static policy no CPU is allocatable, and that reserves none.
	isStatic := s.Allocatable != nil && !s.Allocatable.CPUs.IsEmpty()
	switch {
	case holdingPods > 1:
		return CPUContested
	case holdingPods == 1:
		return CPUHeld
	case isStatic && !s.Allocatable.CPUs.Contains(id):
		return CPUReserved
	case s.SharedPool != nil && s.SharedPool.Contains(id):
		return CPUShared
	case !s.KnowsHolders():
		return CPUUnknown
	case s.SharedPool != nil:
		return CPUUnlisted
	default:
		return CPUShared
	}
}

func (s *State) cpusOnSharedCores() map[int]bool {
	coreOf := make(map[int]int, len(s.CPUs))
	for _, cpu := range s.CPUs {
		coreOf[cpu.ID] = cpu.Core
	}
	found := map[int]bool{}
	for _, c := range EachContainer(s.Pods) {
		if c.Isolation == nil {
			continue
		}
		isShared := map[int]bool{}
		for _, neighbour := range c.Isolation.Neighbours {
			if !neighbour.Reserved {
				isShared[coreOf[neighbour.CPU]] = true
			}
		}
		for _, id := range c.Holding.CPUs.List() {
			if core, known := coreOf[id]; known && isShared[core] {
				found[id] = true
			}
		}
	}
	return found
}

// HeldCPUs returns the pod's exclusive CPUs, with those that its finished init containers have kept.
func (p *Pod) HeldCPUs() IDSet {
	cpus := p.CPUs
	for _, kept := range p.KeptByInit {
		cpus = cpus.With(kept.CPUs)
	}
	return cpus
}

// HoldsBeyondContainers reports whether a pod-level assignment has CPUs or memory that none of the containers has.
func (p *Pod) HoldsBeyondContainers() bool {
	cpus := p.CPUs
	bytes := totalBytes(p.Memory)
	for i := range p.Containers {
		cpus = cpus.Without(p.Containers[i].Holding.CPUs)
		bytes -= totalBytes(p.Containers[i].Holding.Memory)
	}
	return !cpus.IsEmpty() || bytes > 0
}

func totalBytes(blocks []MemoryBlock) (bytes int64) {
	for _, block := range blocks {
		bytes += block.Bytes
	}
	return bytes
}
