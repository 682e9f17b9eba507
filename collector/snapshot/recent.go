package snapshot

import (
	"slices"
	"time"
)

// ClosedResize is a resize that has ended, with what followed it.
type ClosedResize struct {
	Pod      PodRef   `json:"pod"`
	Workload Workload `json:"workload,omitzero"`
	// Start and End bound its wait. Undated means that it may have begun before Start.
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`
	Undated bool      `json:"undated,omitempty"`
	Outcome Outcome   `json:"outcome"`
	Ending
	// AskedBy is the field manager that asked for it.
	AskedBy string `json:"askedBy,omitempty"`
	// Changes has the size that a Completed resize reached, and otherwise the last one that was asked for.
	Changes []SizeChange `json:"changes,omitempty"`
	// Restarted names the containers that it restarted, as their resizePolicy asked.
	Restarted []string      `json:"restarted,omitempty"`
	Aftermath []Consequence `json:"aftermath,omitempty"`
	// BlindSpots say why harm that is not in Aftermath may still have followed.
	BlindSpots []BlindSpot `json:"blindSpots,omitempty"`
	Trace      SpanRef     `json:"trace"`
}

// Consequence is a confirmed finding that a resize led to. It stays when that finding has cleared.
type Consequence struct {
	FindingID string      `json:"findingId"`
	Kind      FindingKind `json:"kind"`
	Severity  Severity    `json:"severity"`
	Container string      `json:"container,omitempty"`
	Title     string      `json:"title"`
	At        time.Time   `json:"at"`
}

// RecentResizesOf returns the closed resizes of the pods with a namespace and name, newest first.
func (s *State) RecentResizesOf(pod string) (recent []ClosedResize) {
	for _, resize := range s.RecentResizes {
		if resize.Pod.String() == pod {
			recent = append(recent, resize)
		}
	}
	return recent
}

// WithResizesWithin returns a snapshot that has, of the closed resizes, only those that ended within a time before it.
func (s *Snapshot) WithResizesWithin(within time.Duration) *Snapshot {
	narrowed, state := *s, *s.State
	narrowed.State = &state
	since := s.TakenAt.Add(-within)
	if older := slices.IndexFunc(s.RecentResizes, func(resize ClosedResize) bool { return resize.End.Before(since) }); older >= 0 {
		state.RecentResizes = s.RecentResizes[:older]
	}
	if !s.RecentSince.IsZero() && s.RecentSince.Before(since) {
		state.RecentSince = since
	}
	return &narrowed
}

// BlindSpot is a reason why some harm of a resize would not have been seen.
type BlindSpot string

// The blind spots.
const (
	// BlindOutage means that for a part of the time no exporter ran, or it had no pod status.
	BlindOutage BlindSpot = "outage"
	// BlindCgroups means that the pod's cgroups were not read.
	BlindCgroups BlindSpot = "cgroups"
	// BlindPressure means that it cannot be told whether a container began to wait for CPU or memory.
	BlindPressure BlindSpot = "pressure"
	// BlindKilledBefore means that a container was OOM-killed after the resize, and also before it.
	BlindKilledBefore BlindSpot = "killed_before"
)

// MayBeHarmful reports whether a resize's pod has a finding of harm, confirmed or not, or is not at the size that the
// kubelet reports. Any of the pod's resizes can have a part in that.
func (s *State) MayBeHarmful(resize *ClosedResize) bool {
	return slices.ContainsFunc(s.Findings, func(finding Finding) bool {
		isOfHarm := finding.Trace != SpanRef{} && !finding.IsNote()
		return (isOfHarm || finding.Kind == KindDrift) && finding.Concerns(resize.Pod)
	})
}

// EvictedPods returns the pods that a finding says were evicted after a resize. The node no longer has them, so each
// has only what its finding kept.
func (s *State) EvictedPods() (pods []Pod) {
	for _, finding := range s.Findings {
		if finding.Kind == KindEvictedAfterResize && finding.Pod != nil {
			pods = append(pods, Pod{PodRef: *finding.Pod, Status: &PodStatus{Phase: "Failed", Workload: finding.Workload}, Containers: []Container{}})
		}
	}
	return pods
}
