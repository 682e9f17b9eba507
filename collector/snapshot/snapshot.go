// Package snapshot is the exporter's model of one node: plain values, with no I/O.
//
// A published value is never changed, so readers share it without locks. JSON fields are only ever added.
package snapshot

import (
	"slices"
	"sort"
	"time"
)

// Snapshot is what one poll found.
type Snapshot struct {
	Node    string    `json:"node"`
	TakenAt time.Time `json:"takenAt"`
	// PollInterval is the time between the polls of a quiet node, in seconds.
	PollInterval float64        `json:"pollIntervalSeconds"`
	Sources      []Source       `json:"sources"`
	Outcomes     []OutcomeTotal `json:"outcomes"`

	// Interference has the containers with exclusive CPUs, in order. It is no part of State, as it changes with every poll.
	Interference []Interference `json:"interference,omitempty"`
	// Usage is only in the answer to a preview.
	Usage []Usage `json:"usage,omitempty"`
	// Restored are the findings that an earlier exporter had confirmed, as it left them.
	Restored []Finding `json:"-"`
	// State is the same pointer from poll to poll until the node changes, so it can key a cache.
	*State
}

// CouldLook reports whether the kubelet's socket, one of its state files or the pod list could be read.
func (s *Snapshot) CouldLook() bool {
	return s.KnowsPods() || slices.ContainsFunc(s.Checkpoints, func(file Checkpoint) bool {
		return file.State.HasData() || file.State == CheckpointCorrupt || file.State == CheckpointUnsupported
	})
}

// State is the part of a Snapshot that changes only when the node does. Every list is sorted and free of repeats.
type State struct {
	// Pods are the unfinished pods, by namespace and name.
	Pods []Pod `json:"pods"`
	// Rejected are the pods that the kubelet refused at admission, newest first.
	Rejected []Pod `json:"rejected,omitempty"`
	// RecentResizes are the closed resizes that the exporter remembers, newest first. It has them all from RecentSince on.
	RecentResizes []ClosedResize `json:"recentResizes,omitempty"`
	RecentSince   time.Time      `json:"recentSince,omitzero"`
	// WorkloadResizes is by namespace and workload.
	WorkloadResizes []WorkloadResizes `json:"workloadResizes,omitempty"`
	Checkpoints     []Checkpoint      `json:"checkpoints,omitempty"`
	// CPUs are the online logical CPUs, by ID. It is empty while the topology is unknown.
	CPUs []CPU `json:"cpus,omitempty"`
	// Allocatable is nil while the kubelet has not said what it can hand out.
	Allocatable *Holding `json:"allocatable,omitempty"`
	// SharedPool is nil unless the CPU manager's policy is known to be static.
	SharedPool *IDSet        `json:"sharedPool,omitempty"`
	NUMA       []NUMAAccount `json:"numa,omitempty"`
	FreeCores  []FreeCores   `json:"freeCores,omitempty"`
	Conflicts  []Conflict    `json:"conflicts,omitempty"`
	// MemoryGroups has every NUMA node, or none unless the Static memory manager's state is known.
	MemoryGroups []MemoryGroup `json:"memoryGroups,omitempty"`
	// NodeCapacity also counts unhealthy devices, which NodeAllocatable does not.
	NodeCapacity Quantities `json:"nodeCapacity,omitempty"`
	// KernelFreeHugePages also counts those of Burstable pods, which the memory manager does not.
	KernelFreeHugePages []MemoryBlock    `json:"kernelFreeHugePages,omitempty"`
	DeviceLocations     []DeviceLocation `json:"deviceLocations,omitempty"`
	// HeldElsewhere are the offered devices that nobody holds under their own name, and somebody does under another.
	HeldElsewhere []DeviceGroup `json:"heldElsewhere,omitempty"`
	// Resliced are the held devices that their plugin now offers under other IDs, as when time-slicing is turned on.
	Resliced []DeviceGroup `json:"resliced,omitempty"`
	// LostDevices are those of a confirmed KindDeviceLost. Omitted also counts those whose IDs are unknown.
	LostDevices []DeviceGroup `json:"lostDevices,omitempty"`
	DRAPools    []DRAPool     `json:"draPools,omitempty"`
	// NodeAllocatable and KubeletVersion are from the Node, and empty while that is unknown.
	NodeAllocatable Quantities `json:"nodeAllocatable,omitempty"`
	KubeletVersion  string     `json:"kubeletVersion,omitempty"`
	// NodeSpec is nil while the Node is unknown, and Config while the kubelet's configuration is.
	NodeSpec *NodeSpec      `json:"nodeSpec,omitempty"`
	Config   *KubeletConfig `json:"kubeletConfig,omitempty"`
	// HasPodStatus is set while a source gives pod status, fresh or stale.
	HasPodStatus bool      `json:"hasPodStatus,omitempty"`
	Features     []Feature `json:"features,omitempty"`
	// NotSeen has a sentence for each thing that this configuration or this kubelet cannot show.
	NotSeen []string `json:"notSeen,omitempty"`
	// Findings has the confirmed ones first.
	Findings []Finding `json:"findings"`
	// RootFindings are what should alert, oldest first.
	RootFindings []RootFinding `json:"-"`
}

// Pod returns one of the unfinished pods, or nil.
func (s *State) Pod(ref PodRef) *Pod {
	if i, found := sort.Find(len(s.Pods), func(i int) int { return ref.Compare(s.Pods[i].PodRef) }); found {
		return &s.Pods[i]
	}
	return nil
}

// Suspicion dates a disagreement that is normal for a moment, and a fault once it has lasted.
type Suspicion struct {
	Since     time.Time `json:"since"`
	Confirmed bool      `json:"confirmed"`
}
