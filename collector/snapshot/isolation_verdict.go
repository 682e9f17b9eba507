package snapshot

// IsolationVerdict says whether a container with exclusive CPUs is alone in one respect.
type IsolationVerdict int

// The verdicts.
const (
	IsolationUnknown IsolationVerdict = iota
	Isolated
	NotIsolated
)

func isolatedIf(isAlone bool) IsolationVerdict {
	if isAlone {
		return Isolated
	}
	return NotIsolated
}

// CoresVerdict passes over the threads that are reserved for the system. The isolation may be nil.
func (i *Isolation) CoresVerdict() IsolationVerdict {
	if i == nil {
		return IsolationUnknown
	}
	return isolatedIf(i.SharedCores == 0)
}

// CachesVerdict says whether the CPUs are within one L3 cache. The isolation may be nil.
func (i *Isolation) CachesVerdict() IsolationVerdict {
	if i == nil || i.L3Caches == 0 {
		return IsolationUnknown
	}
	return isolatedIf(i.L3Caches == 1)
}

// MemoryVerdict says whether all anonymous memory is on the NUMA nodes of the CPUs.
func (i *Interference) MemoryVerdict() IsolationVerdict {
	if i.RemoteMemoryBytes == nil {
		return IsolationUnknown
	}
	return isolatedIf(*i.RemoteMemoryBytes == 0)
}

// TasksVerdict allows other tasks up to DisturbedAbove.
func (i *Interference) TasksVerdict() IsolationVerdict {
	if i.RecentTasks == nil {
		return IsolationUnknown
	}
	return isolatedIf(i.DisturbedCPUs.IsEmpty())
}

// InterruptsVerdict says whether no device's interrupt fired on the CPUs.
func (i *Interference) InterruptsVerdict() IsolationVerdict {
	if i.Interrupts == nil {
		return IsolationUnknown
	}
	return isolatedIf(len(i.Interrupts) == 0)
}
