package snapshot

// CheckpointState says whether a state file of the kubelet can be believed.
type CheckpointState string

// The states of a checkpoint. Data is used from CheckpointOK and CheckpointUnverified only.
const (
	CheckpointOK     CheckpointState = "ok"
	CheckpointAbsent CheckpointState = "absent"
	// CheckpointUnverified marks a layout whose checksum can fail on an intact file.
	CheckpointUnverified  CheckpointState = "unverified"
	CheckpointDenied      CheckpointState = "denied"
	CheckpointCorrupt     CheckpointState = "corrupt"
	CheckpointUnsupported CheckpointState = "unsupported"
	// CheckpointUnreadable marks an error of I/O, which says nothing of the file's bytes.
	CheckpointUnreadable CheckpointState = "unreadable"
)

// HasData reports whether the contents of a file in this state are used.
func (s CheckpointState) HasData() bool { return s == CheckpointOK || s == CheckpointUnverified }

// Checkpoint is the condition of one state file.
type Checkpoint struct {
	File  string          `json:"file"`
	State CheckpointState `json:"state"`
	// Layout names the format by the releases that write it.
	Layout string `json:"layout,omitempty"`
	// Problem says in a phrase why the state is not ok or absent.
	Problem string `json:"problem,omitempty"`
	// Refusal says in a phrase why the kubelet will not start on an intact file, where the file alone shows it.
	Refusal string `json:"refusal,omitempty"`
	// Orphans counts entries with no live pod. It is nil where that cannot be known.
	Orphans *int `json:"orphans,omitempty"`
}

// CheckpointContents is a state file decoded on its own: identity and sizes, nothing else.
type CheckpointContents struct {
	Checkpoint
	// Policy is set for the CPU and memory managers' files.
	Policy     string `json:"policy,omitempty"`
	SharedPool *IDSet `json:"sharedPool,omitempty"`
	// PinnedByNode is the memory that pods hold on each NUMA node.
	PinnedByNode []MemoryBlock `json:"pinnedByNode,omitempty"`
	// TotalByNode is the memory that each NUMA node had when the memory manager first wrote its file.
	TotalByNode []MemoryBlock `json:"totalByNode,omitempty"`
	// ReservedByNode is the kubelet's reservedMemory of that time.
	ReservedByNode []MemoryBlock `json:"-"`
	// Groups has the memory manager's cells, by NUMA node.
	Groups map[int]IDSet `json:"-"`
	// Offered has the devices that plugins have registered.
	Offered []DeviceGroup     `json:"offered,omitempty"`
	Pods    []CheckpointEntry `json:"pods"`
	// RefusalMayPass is set where each admission leaves the file in that state for a moment.
	RefusalMayPass bool `json:"-"`
}

// AssignedCPUs returns the CPUs of every entry, dead pods' too.
func (c *CheckpointContents) AssignedCPUs() IDSet {
	var all []int
	for i := range c.Pods {
		all = append(all, c.Pods[i].CPUs.List()...)
		for j := range c.Pods[i].Containers {
			all = append(all, c.Pods[i].Containers[j].CPUs.List()...)
		}
	}
	return NewIDSet(all...)
}

// CheckpointEntry is one pod in a state file, or one of its containers or memory-backed volumes.
type CheckpointEntry struct {
	UID       string `json:"uid,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// Name is empty for a pod before Kubernetes 1.38.
	Name    string        `json:"name,omitempty"`
	Size    Size          `json:"size,omitzero"`
	CPUs    IDSet         `json:"cpus,omitzero"`
	Memory  []MemoryBlock `json:"memory,omitempty"`
	Devices []DeviceGroup `json:"devices,omitempty"`
	DRA     []DRADevice   `json:"draDevices,omitempty"`
	// ResizeStatus is set by Kubernetes 1.27 to 1.31.
	ResizeStatus string            `json:"resizeStatus,omitempty"`
	Containers   []CheckpointEntry `json:"containers,omitempty"`
	Volumes      []CheckpointEntry `json:"volumes,omitempty"`
}
