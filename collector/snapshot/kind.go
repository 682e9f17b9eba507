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
		Means: "The kubelet lists no pod although some run, or has restarted four times in two minutes", About: "`kubelet`",
	}, {
		Kind: KindSourceDown, Severity: Warning, EventAfter: time.Minute,
		Means: "The exporter cannot read a source", About: "the source",
	}, {
		Kind: KindCheckpoint, Severity: Critical, Needs: sources{SourceCheckpoints},
		Means: "A state file of the kubelet is `corrupt` or `unsupported`", About: "the file",
	}, {
		Kind: KindStateRefused, Severity: Critical, Needs: sources{FileOfSubject}, NeedsToClear: sources{SourcePodResources, SourceAllocatable, SourceTopology},
		Means: "A state file is intact, but [the kubelet will not start on it](pinning.md#will-the-kubelet-start-again)", About: "the file",
	}, {
		Kind: KindConfigRefused, Severity: Warning, Wait: time.Minute, Needs: sources{FileOfSubject},
		Means: "An edit of `config.yaml` will stop the kubelet's next start", About: "the state file, or `config.yaml`",
	}, {
		Kind: KindCPUsLeaked, Severity: Warning, Wait: time.Minute, Needs: sources{FileOfCPUs, SourceAllocatable},
		Means: "Some CPUs are in neither the shared pool nor any pod", About: "`cpu_manager_state`",
	}, {
		Kind: KindResize, Severity: Info, Raised: Warning, NeedsToClear: sources{SourcePods},
		Means: "A resize is `deferred`, `infeasible`, in `error` or stuck. It is a warning once stuck, or if the limit that it would raise is killing the container", About: "the state",
	}, {
		Kind: KindOOMAfterResize, Severity: Warning, NeedsToClear: sources{SourcePods},
		Means: "A container, or a process in it, was OOM-killed below its baseline memory limit", About: "`memory`",
	}, {
		Kind: KindThrottledAfterResize, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePods, SourceCgroups},
		Means: "Since its CPU limit fell, a container is throttled in over half of its periods. Before, it was in under a fifth", About: "`cpu`",
	}, {
		Kind: KindStarvedAfterResize, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePods, SourceCgroups}, OneForEachAbout: true,
		Means: "Since a request or limit fell by a quarter or more, a container waits for that resource over 25% of its time. Before, it waited under 5%", About: "`cpu` or `memory`",
	}, {
		Kind: KindRestartingAfterResize, Severity: Warning, NeedsToClear: sources{SourcePods},
		Means: "A container has restarted three times since a limit fell, and not in the hour before", About: "`cpu` or `memory`, or empty if both limits fell",
	}, {
		Kind: KindEvictedAfterResize, Severity: Warning,
		Means: "In the last 15 minutes, a pod was evicted for memory that its baseline request would have covered", About: "`memory`",
	}, {
		Kind: KindStaleLimit, Severity: Info, Raised: Warning, InfoIsNote: true, NeedsToClear: sources{SourcePods}, OneForEachAbout: true,
		Means: "A variable such as `GOMEMLIMIT` was set from a limit that has since changed. It is a warning if a memory limit fell", About: "the variable",
	}, {
		Kind: KindReplacementTooSmall, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePods, SourceCgroups},
		Means: "Since its memory limit was raised, a container uses more than its template allows", About: "`memory`",
	}, {
		Kind: KindDeviceUnavailable, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePodResources, SourceAllocatable},
		Means: "The kubelet no longer offers a device that a container holds", About: "the first eight devices",
	}, {
		Kind: KindDeviceUnhealthy, Severity: Warning, Wait: 30 * time.Second, Needs: sources{SourcePods}, NeedsToClear: sources{SourcePodResources}, OneForEachAbout: true,
		Means: "A pod's status calls a device unhealthy", About: "the device",
	}, {
		Kind: KindDeviceLost, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePodResources, SourceAllocatable},
		Means: "The kubelet no longer offers a device that nobody holds", About: "the first eight devices, or the resource",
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
		Means: "A pod has waited ten minutes for its claims to be prepared", About: "empty",
	}, {
		Kind: KindDrift, Severity: Warning, Wait: 30 * time.Second, Needs: sources{SourceCgroups, SourcePods, SourcePodResources, FileOfCPUs, FilesOfSizes}, OneForEachAbout: true,
		Means: "A cgroup is [not as the kubelet set it](#drift)", About: "the setting",
	}, {
		Kind: KindNotPinned, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePodResources, SourcePods, FileOfCPUs},
		Means: "A container that should have exclusive CPUs runs in the shared pool", About: "`cpu`",
	}, {
		Kind: KindCPUsDisturbed, Severity: Info, InfoIsNote: true, Wait: time.Minute, MeasuredOver: time.Minute, Needs: sources{SourcePodResources, SourcePods, SourceCgroups},
		Means: "Other tasks use over a quarter of a CPU on a container's exclusive CPUs", About: "`cpu`",
	}, {
		Kind: KindConflict, Severity: Critical, Wait: time.Minute, Needs: sources{SourcePodResources, SourcePods},
		Means: "Two unfinished pods hold one device or exclusive CPU", About: "the resource, or the DRA driver",
	}}
}
