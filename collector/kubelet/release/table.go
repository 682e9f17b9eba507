package release

import "math"

// Behavior is something that some releases do with their default feature gates, and others do not.
type Behavior int

// The behaviors. Paths are in kubernetes/kubernetes.
const (
	// ResizeSubresource: a resize is asked of pods/resize, and no longer of the pod. pkg/registry/core/pod/storage.
	ResizeSubresource Behavior = iota
	// MemoryGroupsStayApart: pinned memory never spans NUMA nodes of different groups. pkg/kubelet/cm/memorymanager.
	MemoryGroupsStayApart
	// MemoryLimitFallsOnlyWithRestart: the API server refuses any other lower memory limit. pkg/apis/core/validation.
	MemoryLimitFallsOnlyWithRestart
	// StaticPolicyRefusesAnyResize: under a static policy a Guaranteed pod is infeasible whichever resource changes.
	// pkg/kubelet/kubelet.go.
	StaticPolicyRefusesAnyResize
	// ResizeRulesAreKnown: the kubelet's rules for a resize have been read, and collector/kubelet/resize follows them.
	ResizeRulesAreKnown
	// CapacityIsLessOnlyReservations: a memory request is infeasible above the Node's capacity less the reservations,
	// and not above its allocatable. pkg/kubelet/allocation.
	CapacityIsLessOnlyReservations
	// ListsClaims: the pod-resources API has DRA claims. pkg/kubelet/apis/podresources.
	ListsClaims
	// DeviceHintsSkipOtherNodes: a device's hints leave out the NUMA nodes that have none. pkg/kubelet/cm/devicemanager.
	DeviceHintsSkipOtherNodes
	// CanPinPodLevelSizes: the feature gate PodLevelResourceManagers exists. pkg/features.
	CanPinPodLevelSizes
	// ResizesPodLevelSizes: a pod that sets spec.resources can be resized. pkg/apis/core/validation.
	ResizesPodLevelSizes
	// ResizesInitContainers: an ordinary init container can be resized. pkg/apis/core/validation.
	ResizesInitContainers
	// APIServerChecksCapacity: it refuses a resize beyond the Node's allocatable, and the kubelet no longer calls one
	// infeasible. plugin/pkg/admission/podresize.
	APIServerChecksCapacity
	// OverheadCountsTwice: a running pod's overhead is added to a total that has it already. k8s.io/component-helpers/resource.
	OverheadCountsTwice
	// PodScopeCountsInitHugePages: the topology scope "pod" also aligns the huge pages that only init containers and
	// sidecars ask for. pkg/kubelet/cm/memorymanager.
	PodScopeCountsInitHugePages
	// SidecarLimitWithinPod: a sidecar's or init container's limit may not exceed its pod's. pkg/apis/core/validation.
	SidecarLimitWithinPod
	// SchedulerPreempts: the scheduler preempts pods for a deferred resize. pkg/scheduler/framework/plugins/deferredpodscheduling.
	SchedulerPreempts
)

// releases returns the first and the last release that behave so.
func (b Behavior) releases() (first, last Release) {
	const onwards = math.MaxUint
	span := [...][2]Release{
		ResizeSubresource:               {32, onwards},
		MemoryGroupsStayApart:           {32, onwards},
		MemoryLimitFallsOnlyWithRestart: {33, 33},
		StaticPolicyRefusesAnyResize:    {33, 33},
		ResizeRulesAreKnown:             {33, 38},
		CapacityIsLessOnlyReservations:  {34, 35},
		ListsClaims:                     {34, onwards},
		DeviceHintsSkipOtherNodes:       {36, onwards},
		CanPinPodLevelSizes:             {36, onwards},
		ResizesPodLevelSizes:            {36, onwards},
		ResizesInitContainers:           {36, onwards},
		APIServerChecksCapacity:         {36, onwards},
		OverheadCountsTwice:             {37, 37},
		PodScopeCountsInitHugePages:     {38, onwards},
		SidecarLimitWithinPod:           {38, onwards},
		SchedulerPreempts:               {38, onwards},
	}[b]
	return span[0], span[1]
}
