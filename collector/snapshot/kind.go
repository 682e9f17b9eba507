package snapshot

import "time"

// FindingKind says what sort of thing a Finding is.
type FindingKind string

// The kinds of finding. Each has a row in Rules.
const (
	KindKubeletNotStarting    FindingKind = "kubelet_not_starting"
	KindSourceDown            FindingKind = "source_down"
	KindCheckpoint            FindingKind = "checkpoint"
	KindStateRefused          FindingKind = "state_refused"
	KindConfigRefused         FindingKind = "config_refused"
	KindCPUsLeaked            FindingKind = "cpus_leaked"
	KindResize                FindingKind = "resize"
	KindOOMAfterResize        FindingKind = "oom_after_resize"
	KindThrottledAfterResize  FindingKind = "throttled_after_resize"
	KindStarvedAfterResize    FindingKind = "starved_after_resize"
	KindRestartingAfterResize FindingKind = "restarting_after_resize"
	KindEvictedAfterResize    FindingKind = "evicted_after_resize"
	KindStaleLimit            FindingKind = "stale_limit"
	KindReplacementTooSmall   FindingKind = "replacement_too_small"
	KindDeviceUnavailable     FindingKind = "device_unavailable"
	KindDeviceUnhealthy       FindingKind = "device_unhealthy"
	KindDeviceLost            FindingKind = "device_lost"
	KindDeviceTainted         FindingKind = "device_tainted"
	KindPoolUnusable          FindingKind = "pool_unusable"
	KindDevicesNotAdvertised  FindingKind = "devices_not_advertised"
	KindReleaseStuck          FindingKind = "release_stuck"
	KindClaimNotPrepared      FindingKind = "claim_not_prepared"
	KindDrift                 FindingKind = "drift"
	KindNotPinned             FindingKind = "not_pinned"
	KindCPUsDisturbed         FindingKind = "cpus_disturbed"
	KindConflict              FindingKind = "conflict"
)

// Rules is the table of kinds, in the order of a snapshot's findings. The manual's table is made from it.
func Rules() []Rule {
	type sources = []SourceName
	return []Rule{{
		Kind: KindKubeletNotStarting, Severity: Critical, Wait: time.Minute, NeedsToClear: sources{SourcePodResources},
		Means: "The kubelet lists no pod although some run, or has replaced its socket four times in two minutes", About: "`kubelet`",
	}, {
		Kind: KindSourceDown, Severity: Warning, EventAfter: time.Minute,
		Means: "The exporter cannot read a source", About: "the source",
	}, {
		Kind: KindCheckpoint, Severity: Critical, Needs: sources{SourceCheckpoints},
		Means: "A state file is `corrupt` or `unsupported`", About: "the file",
	}, {
		Kind: KindStateRefused, Severity: Critical, Needs: sources{FileOfSubject}, NeedsToClear: sources{SourcePodResources, SourceAllocatable, SourceTopology},
		Means: "A state file is intact, but [the kubelet will not start on it](#state-files-that-the-kubelet-refuses)", About: "the file",
	}, {
		Kind: KindConfigRefused, Severity: Warning, Wait: time.Minute, Needs: sources{FileOfSubject},
		Means: "The kubelet's configuration file [has changed](configuration.md#an-edit-that-will-stop-the-kubelet) so that its next start will refuse a state file, or cannot be decoded", About: "the state file, or `config.yaml`",
	}, {
		Kind: KindCPUsLeaked, Severity: Warning, Wait: time.Minute, Needs: sources{FileOfCPUs, SourceAllocatable},
		Means: "Allocatable CPUs are in neither the shared pool nor any entry", About: "`cpu_manager_state`",
	}, {
		Kind: KindResize, Severity: Info, Raised: Warning, NeedsToClear: sources{SourcePods},
		Means: "A resize is `deferred`, `infeasible` or in `error`, or is older than `--resize.stuck-after`. That age raises the severity, and so do kills at a memory limit that it would raise", About: "the state",
	}, {
		Kind: KindOOMAfterResize, Severity: Warning, NeedsToClear: sources{SourcePods},
		Means: "A container was [OOM-killed within an hour](resizes.md#after-a-resize) of a resize that lowered its memory limit", About: "`memory`",
	}, {
		Kind: KindThrottledAfterResize, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePods, SourceCgroups},
		Means: "Since a resize lowered its CPU limit, over half of a container's periods are throttled, and before it few were", About: "`cpu`",
	}, {
		Kind: KindStarvedAfterResize, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePods, SourceCgroups}, OneForEachAbout: true,
		Means: "A request or limit is a quarter or more below its baseline, and the container waits for that resource over a quarter of its time. Before, it waited under a twentieth", About: "`cpu` or `memory`",
	}, {
		Kind: KindRestartingAfterResize, Severity: Warning, NeedsToClear: sources{SourcePods},
		Means: "A container has restarted three times since a resize lowered a limit, and had not in the hour before", About: "`cpu` or `memory`, or empty if both limits fell",
	}, {
		Kind: KindEvictedAfterResize, Severity: Warning,
		Means: "In the last 15 minutes the kubelet evicted a pod for memory that was within its request before a resize", About: "`memory`",
	}, {
		Kind: KindStaleLimit, Severity: Info, Raised: Warning, InfoIsNote: true, NeedsToClear: sources{SourcePods}, OneForEachAbout: true,
		Means: "A variable such as `GOMEMLIMIT` came from a limit that a resize has since changed. A memory limit that fell raises the severity", About: "the variable",
	}, {
		Kind: KindReplacementTooSmall, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePods, SourceCgroups},
		Means: "Since its memory limit was raised in place, a container has more memory of its own than its controller's template allows", About: "`memory`",
	}, {
		Kind: KindDeviceUnavailable, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePodResources, SourceAllocatable},
		Means: "The kubelet no longer offers a device that a container holds", About: "the device, for the first eight",
	}, {
		Kind: KindDeviceUnhealthy, Severity: Warning, Wait: 30 * time.Second, Needs: sources{SourcePods}, NeedsToClear: sources{SourcePodResources}, OneForEachAbout: true,
		Means: "A pod's status [calls a device unhealthy](devices.md#health)", About: "the device",
	}, {
		Kind: KindDeviceLost, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePodResources, SourceAllocatable},
		Means: "The kubelet [no longer offers](devices.md#health) a device that nobody holds", About: "the device, for a resource's first eight, or the resource if the ID is unknown",
	}, {
		Kind: KindDeviceTainted, Severity: Warning, Wait: time.Minute, Needs: sources{SourceSlices},
		Means: "A DRA device has a taint whose effect is `NoSchedule` or `NoExecute`", About: "the driver, pool and device",
	}, {
		Kind: KindPoolUnusable, Severity: Warning, Wait: time.Minute, Needs: sources{SourceSlices},
		Means: "The scheduler skips a DRA pool, as its newest generation is incomplete or has a name twice", About: "the driver and pool",
	}, {
		Kind: KindDevicesNotAdvertised, Severity: Warning, Wait: time.Minute, Needs: sources{SourceAllocatable, SourceNode},
		Means: "The kubelet offers more of a resource than the Node says", About: "the resource",
	}, {
		Kind: KindReleaseStuck, Severity: Warning, Needs: sources{SourcePodResources, SourcePods},
		Means: "A pod holds devices or exclusive CPUs five minutes past its deletion", About: "the resource, or the DRA driver",
	}, {
		Kind: KindClaimNotPrepared, Severity: Warning, Needs: sources{SourcePodResources, SourcePods},
		Means: "A pod has waited ten minutes for its sandbox, and the kubelet does not list its claims", About: "empty",
	}, {
		Kind: KindDrift, Severity: Warning, Wait: 30 * time.Second, Needs: sources{SourceCgroups, SourcePods, SourcePodResources, FileOfCPUs, FilesOfSizes}, OneForEachAbout: true,
		Means: "A cgroup is [not as the kubelet set it](#drift)", About: "the setting",
	}, {
		Kind: KindNotPinned, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePodResources, SourcePods, FileOfCPUs},
		Means: "A Guaranteed container with whole CPUs runs in the shared pool of a static node", About: "`cpu`",
	}, {
		Kind: KindCPUsDisturbed, Severity: Info, InfoIsNote: true, Wait: time.Minute, MeasuredOver: time.Minute, Needs: sources{SourcePodResources, SourcePods, SourceCgroups},
		Means: "Other tasks use over a quarter of a CPU on a container's [exclusive CPUs](isolation.md)", About: "`cpu`",
	}, {
		Kind: KindConflict, Severity: Critical, Wait: time.Minute, Needs: sources{SourcePodResources, SourcePods},
		Means: "Two unfinished pods hold one device or exclusive CPU", About: "the resource, or the DRA driver",
	}}
}
