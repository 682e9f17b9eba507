package snapshot

// Isolation is what a container with exclusive CPUs shares by the layout of the machine.
type Isolation struct {
	// SharedCores counts its cores of which a thread is another container's, or in the shared pool.
	SharedCores int `json:"sharedCores"`
	// Neighbours are the other threads of its cores, and any of its own that another container has too.
	Neighbours []Neighbour `json:"neighbours,omitempty"`
	// L3Caches counts those that its CPUs span. It is 0 where sysfs does not say.
	L3Caches int `json:"l3Caches,omitempty"`
}

// Neighbour is a thread that shares a core with a container's exclusive CPU. With no Pod it is in the shared pool.
type Neighbour struct {
	CPU int `json:"cpu"`
	// Container is empty for a thread that the pod has as a whole.
	Pod       *PodRef `json:"pod,omitempty"`
	Container string  `json:"container,omitempty"`
	// Reserved is set for a thread that is strictly reserved for the system, so that no container runs on it.
	Reserved bool `json:"reserved,omitempty"`
}

// Interference is what has been measured of a container with exclusive CPUs. A nil figure is unknown.
type Interference struct {
	Pod       PodRef `json:"pod"`
	Container string `json:"container"`
	// TaskSeconds and InterruptSeconds are the time that its CPUs have spent on others since the exporter first saw it.
	TaskSeconds      *float64 `json:"taskSeconds,omitempty"`
	InterruptSeconds *float64 `json:"interruptSeconds,omitempty"`
	// RecentTasks and RecentInterrupts are the same in CPUs, over the last ten seconds or more.
	RecentTasks      *float64 `json:"recentTasks,omitempty"`
	RecentInterrupts *float64 `json:"recentInterrupts,omitempty"`
	// DisturbedCPUs is set while RecentTasks is above DisturbedAbove. It has those that others can have been running on.
	DisturbedCPUs IDSet `json:"disturbedCpus,omitzero"`
	// RemoteMemoryBytes is its anonymous memory on NUMA nodes where it has no CPU.
	RemoteMemoryBytes *int64 `json:"remoteMemoryBytes,omitempty"`
	// Interrupts fired on its CPUs in that time, and has the busiest few first. It is nil until that has been measured.
	Interrupts []Interrupt `json:"interrupts,omitzero"`
}

// DisturbedAbove is how many CPUs' worth of other tasks disturb a container.
const DisturbedAbove = 0.25

// Interrupt is a device's interrupt, with how often it fires on some CPUs.
type Interrupt struct {
	Number    int     `json:"number"`
	Name      string  `json:"name"`
	PerSecond float64 `json:"perSecond"`
}

// InterferenceOf returns what has been measured of a container, or nil.
func (s *Snapshot) InterferenceOf(pod PodRef, container string) *Interference {
	for i := range s.Interference {
		if found := &s.Interference[i]; found.Pod == pod && found.Container == container {
			return found
		}
	}
	return nil
}

// Misalignment says where the parts of a container are that no one NUMA node has all of.
type Misalignment struct {
	// CPUs has the NUMA nodes that it may run on. IsPinned is set if it has exclusive CPUs.
	CPUs     IDSet `json:"cpuNodes,omitzero"`
	IsPinned bool  `json:"pinned,omitempty"`
	Memory   IDSet `json:"memoryNodes,omitzero"`
	// Devices has each set of NUMA nodes that one of its devices is attached to.
	Devices []IDSet `json:"deviceNodes,omitempty"`
}
