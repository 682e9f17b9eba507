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

// Rules is the table of kinds, in the order of a snapshot's findings. A test holds the manual's table to it.
func Rules() []Rule {
	type sources = []SourceName
	return []Rule{{
		Kind: KindKubeletNotStarting, Severity: Critical, Wait: time.Minute, NeedsToClear: sources{SourcePodResources},
	}, {
		Kind: KindSourceDown, Severity: Warning, EventAfter: time.Minute,
	}, {
		Kind: KindCheckpoint, Severity: Critical, Needs: sources{SourceCheckpoints},
	}, {
		Kind: KindStateRefused, Severity: Critical, Needs: sources{FileOfSubject}, NeedsToClear: sources{SourcePodResources, SourceAllocatable, SourceTopology},
	}, {
		Kind: KindConfigRefused, Severity: Warning, Wait: time.Minute, Needs: sources{FileOfSubject},
	}, {
		Kind: KindCPUsLeaked, Severity: Warning, Wait: time.Minute, Needs: sources{FileOfCPUs, SourceAllocatable},
	}, {
		Kind: KindResize, Severity: Info, Raised: Warning, NeedsToClear: sources{SourcePods},
	}, {
		Kind: KindOOMAfterResize, Severity: Warning, NeedsToClear: sources{SourcePods},
	}, {
		Kind: KindThrottledAfterResize, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePods, SourceCgroups},
	}, {
		Kind: KindStarvedAfterResize, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePods, SourceCgroups}, OneForEachAbout: true,
	}, {
		Kind: KindRestartingAfterResize, Severity: Warning, NeedsToClear: sources{SourcePods},
	}, {
		Kind: KindEvictedAfterResize, Severity: Warning,
	}, {
		Kind: KindStaleLimit, Severity: Info, Raised: Warning, InfoIsNote: true, NeedsToClear: sources{SourcePods}, OneForEachAbout: true,
	}, {
		Kind: KindReplacementTooSmall, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePods, SourceCgroups},
	}, {
		Kind: KindDeviceUnavailable, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePodResources, SourceAllocatable},
	}, {
		Kind: KindDeviceUnhealthy, Severity: Warning, Wait: 30 * time.Second, Needs: sources{SourcePods}, NeedsToClear: sources{SourcePodResources}, OneForEachAbout: true,
	}, {
		Kind: KindDeviceLost, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePodResources, SourceAllocatable},
	}, {
		Kind: KindDeviceTainted, Severity: Warning, Wait: time.Minute, Needs: sources{SourceSlices},
	}, {
		Kind: KindPoolUnusable, Severity: Warning, Wait: time.Minute, Needs: sources{SourceSlices},
	}, {
		Kind: KindDevicesNotAdvertised, Severity: Warning, Wait: time.Minute, Needs: sources{SourceAllocatable, SourceNode},
	}, {
		Kind: KindReleaseStuck, Severity: Warning, Needs: sources{SourcePodResources, SourcePods},
	}, {
		Kind: KindClaimNotPrepared, Severity: Warning, Needs: sources{SourcePodResources, SourcePods},
	}, {
		Kind: KindDrift, Severity: Warning, Wait: 30 * time.Second, Needs: sources{SourceCgroups, SourcePods, SourcePodResources, FileOfCPUs, FilesOfSizes}, OneForEachAbout: true,
	}, {
		Kind: KindNotPinned, Severity: Warning, Wait: time.Minute, Needs: sources{SourcePodResources, SourcePods, FileOfCPUs},
	}, {
		Kind: KindCPUsDisturbed, Severity: Info, InfoIsNote: true, Wait: time.Minute, MeasuredOver: time.Minute, Needs: sources{SourcePodResources, SourcePods, SourceCgroups},
	}, {
		Kind: KindConflict, Severity: Critical, Wait: time.Minute, Needs: sources{SourcePodResources, SourcePods},
	}}
}
