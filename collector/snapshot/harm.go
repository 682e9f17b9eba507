package snapshot

import "slices"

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
