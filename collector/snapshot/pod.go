package snapshot

import (
	"iter"
	"strings"
	"time"
)

// PodRef identifies a pod.
type PodRef struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// UID is the API server's where that is known, else the node's, else empty.
	UID string `json:"uid,omitempty"`
}

// String returns "namespace/name".
func (r PodRef) String() string { return r.Namespace + "/" + r.Name }

// Compare orders pods by namespace, name and UID.
func (r PodRef) Compare(other PodRef) int {
	switch {
	case r.Namespace != other.Namespace:
		return strings.Compare(r.Namespace, other.Namespace)
	case r.Name != other.Name:
		return strings.Compare(r.Name, other.Name)
	default:
		return strings.Compare(r.UID, other.UID)
	}
}

// Pod is one pod, joined from every source.
type Pod struct {
	PodRef
	// NodeUID is the UID in checkpoints and cgroups. It differs from UID for a static pod.
	NodeUID string `json:"nodeUid,omitempty"`
	// Status is nil where no source gives pod status.
	Status *PodStatus `json:"status,omitempty"`
	// Sizes has only the values that spec.resources sets, less overhead.
	Sizes      Sizes       `json:"sizes,omitzero"`
	Containers []Container `json:"containers"`
	Volumes    []Volume    `json:"volumes,omitempty"`
	// CPUs and Memory are the pod-level assignment, which includes its containers', else their total.
	CPUs       IDSet          `json:"cpus,omitzero"`
	Memory     []MemoryBlock  `json:"memory,omitempty"`
	KeptByInit []KeptResource `json:"keptByInit,omitempty"`
	// Requests is nil where no source gives pod status.
	Requests *Requests `json:"requests,omitempty"`
	Resize   *Resize   `json:"resize,omitempty"`
	// HarmedBelow is the pod-level size to go back to, as for a container.
	HarmedBelow Size `json:"harmedBelow,omitzero"`
	// ResizeCounts has the outcomes of its resizes since the exporter started.
	ResizeCounts map[Outcome]uint64 `json:"resizeCounts,omitempty"`
	Cgroup       *Cgroup            `json:"cgroup,omitempty"`
	Drift        []Drift            `json:"drift,omitempty"`
	// ReplacementUnchecked says why it cannot be told whether its template has enough memory, where that is in question.
	ReplacementUnchecked string `json:"replacementUnchecked,omitempty"`
}

// Container returns one of the pod's unfinished containers, or nil.
func (p *Pod) Container(name string) *Container {
	for i := range p.Containers {
		if p.Containers[i].Name == name {
			return &p.Containers[i]
		}
	}
	return nil
}

// PodStatus is what the exporter keeps of a pod's metadata and status.
type PodStatus struct {
	Phase     string    `json:"phase"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	Deleting  bool      `json:"deleting,omitempty"`
	// DeletedAt is when the grace period of a pod that is being deleted ends.
	DeletedAt time.Time `json:"deletedAt,omitzero"`
	// NoSandboxSince is set for a pod with claims while its PodReadyToStartContainers is false.
	NoSandboxSince time.Time `json:"noSandboxSince,omitzero"`
	// HasClaims is set for a pod with DRA claims, which can raise its limits.
	HasClaims bool `json:"hasClaims,omitempty"`
	// QOSClass is "Guaranteed", "Burstable" or "BestEffort".
	QOSClass     string `json:"qosClass,omitempty"`
	RuntimeClass string `json:"runtimeClass,omitempty"`
	// Generation and ObservedGeneration are 0 where the cluster does not track them.
	Generation         int64 `json:"generation,omitempty"`
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// ResizeAskedAt is the time of the newest managedFields entry for the resize subresource.
	ResizeAskedAt time.Time `json:"resizeAskedAt,omitzero"`
	// ResizeAskedBy is that entry's field manager.
	ResizeAskedBy string   `json:"resizeAskedBy,omitempty"`
	Workload      Workload `json:"workload,omitzero"`
	Priority      int32    `json:"priority,omitempty"`
	// MayNotPreempt is set for a preemptionPolicy of Never, and for another scheduler than the default one.
	MayNotPreempt bool `json:"mayNotPreempt,omitempty"`
	// Reported is what the kubelet says of a resize now. Pod.Resize also lasts through its restarts.
	Reported []ResizeState `json:"reported,omitempty"`
	// PendingGeneration is the generation that a Deferred or Infeasible state answers, or 0 if that is not told.
	PendingGeneration int64       `json:"pendingGeneration,omitempty"`
	Rejection         *Rejection  `json:"rejection,omitempty"`
	Disruption        *Disruption `json:"disruption,omitempty"`
}

// Finished reports whether the pod is known to have ended.
func (s *PodStatus) Finished() bool {
	return s != nil && (s.Phase == "Succeeded" || s.Phase == "Failed")
}

// Container is one unfinished container. Init containers and sidecars come first.
type Container struct {
	Name string `json:"name"`
	// Init is set for an ordinary init container, and not for a sidecar.
	Init    bool `json:"init,omitempty"`
	Sidecar bool `json:"sidecar,omitempty"`
	// Running is false where no source gives pod status.
	Running bool `json:"running,omitempty"`
	// RuntimeID is set while the container runs.
	RuntimeID string `json:"runtimeId,omitempty"`
	// StartedAt is set while it runs. LastOOMKill is when its status says that it was last killed for memory.
	StartedAt   time.Time `json:"startedAt,omitzero"`
	LastOOMKill time.Time `json:"lastOomKill,omitzero"`
	Sizes       Sizes     `json:"sizes,omitzero"`
	// Previous has, for an hour, the fields that its last resize changed, as they were before.
	Previous Size `json:"previous,omitzero"`
	// HarmedBelow is the size to go back to, in the fields of each resource for which a resize is doing it harm.
	HarmedBelow Size `json:"harmedBelow,omitzero"`
	// RestartsOn has the resources for whose resize its resizePolicy restarts it.
	RestartsOn     []string        `json:"restartsOn,omitempty"`
	LimitVariables []LimitVariable `json:"limitVariables,omitempty"`
	// OtherRequests are the huge pages and devices that the spec asks for.
	OtherRequests []Quantity `json:"otherRequests,omitempty"`
	// Claims counts the resource claims that its spec names, and the one for its extended resources.
	Claims  int     `json:"claims,omitempty"`
	Holding Holding `json:"holding,omitzero"`
	// NUMAAligned is nil where nothing held has a known NUMA node. Misaligned is set where it is false.
	NUMAAligned *bool         `json:"numaAligned,omitempty"`
	Misaligned  *Misalignment `json:"misaligned,omitempty"`
	// Isolation is set for a container with exclusive CPUs, while the topology is known.
	Isolation   *Isolation          `json:"isolation,omitempty"`
	Unavailable []UnavailableDevice `json:"unavailable,omitempty"`
	Unhealthy   []UnhealthyDevice   `json:"unhealthy,omitempty"`
	// Shares leaves out a device whose slices are of unknown size.
	Shares     []DeviceShare `json:"shares,omitempty"`
	ChosenGPUs []ChosenGPU   `json:"chosenGpus,omitempty"`
	Cgroup     *Cgroup       `json:"cgroup,omitempty"`
	Drift      []Drift       `json:"drift,omitempty"`
	// KernelCPUs is set only where something other than the kubelet has pinned the container.
	KernelCPUs IDSet `json:"kernelCpus,omitzero"`
	// PlacedByPlatform is set where an annotation asks the runtime for other CPUs than the kubelet's.
	PlacedByPlatform bool            `json:"placedByPlatform,omitempty"`
	Unchecked        UncheckedReason `json:"unchecked,omitempty"`
}

// Volume is a memory-backed volume with a sizeLimit, which is kept as its MemoryLimit.
type Volume struct {
	Name  string `json:"name"`
	Sizes Sizes  `json:"sizes"`
}

// Cgroup is what the kernel enforces.
type Cgroup struct {
	// Limits has CPULimit and MemoryLimit only.
	Limits Size  `json:"limits,omitzero"`
	CPUs   IDSet `json:"cpus,omitzero"`
	// A container has CPUWeight on cgroup v2, and CPUShares on v1. Either stands for its CPU request.
	CPUWeight int64 `json:"cpuWeight,omitempty"`
	CPUShares int64 `json:"cpuShares,omitempty"`
	// MemoryNodes, like CPUs, is read only for a container.
	MemoryNodes IDSet `json:"memoryNodes,omitzero"`
	// MemoryHigh is the use in bytes above which the kernel slows it down. It is 0 where that is not set or not read.
	MemoryHigh int64 `json:"memoryHigh,omitempty"`
	// Memory is read only while the kubelet holds a lower limit back, or the pod has a higher one than its template.
	Memory *MemoryUse `json:"memory,omitempty"`
	// HasProcesses is looked up only for a container with no limit at all, and is nil where it cannot be told.
	HasProcesses *bool `json:"hasProcesses,omitempty"`
}

// MemoryUse is what a cgroup uses, in bytes. Each figure is rounded up to a whole MiB, so that few pages change none.
type MemoryUse struct {
	// Total is what the kubelet compares with a lower limit. It also has the kernel's own memory.
	Total     int64 `json:"total"`
	Anonymous int64 `json:"anonymous"`
	// Shared is memory-backed files. Cache is the rest of the page cache, which the kernel can drop.
	Shared int64 `json:"shared"`
	Cache  int64 `json:"cache"`
	// Peak is 0 where the kernel does not keep it.
	Peak int64 `json:"peak,omitempty"`
}

// The Setting of drift in a container's CPUs, its memory's NUMA nodes and memory.high. That of a limit is the name of its Field.
const (
	SettingCPUSet      = "cpuset"
	SettingMemoryNodes = "memory_nodes"
	SettingMemoryHigh  = "memory_high"
)

// Drift is a setting on which the kernel disagrees with the kubelet.
type Drift struct {
	// Setting is "cpu_request", "cpu_limit", "memory_limit", "cpuset", "memory_nodes" or "memory_high".
	Setting string `json:"setting"`
	// Expected is the kubelet's view, in the same field as the kernel's is in the holder's Cgroup.
	Expected Cgroup `json:"expected"`
	Suspicion
}

// EachContainer yields every container of some pods, with its pod.
func EachContainer(pods []Pod) iter.Seq2[*Pod, *Container] {
	return func(yield func(*Pod, *Container) bool) {
		for i := range pods {
			for j := range pods[i].Containers {
				if !yield(&pods[i], &pods[i].Containers[j]) {
					return
				}
			}
		}
	}
}
