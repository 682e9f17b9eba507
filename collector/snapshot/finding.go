package snapshot

import (
	"slices"
	"time"
)

// FindingKind says what sort of thing a Finding is.
type FindingKind string

// The kinds of finding.
const (
	KindSourceDown        FindingKind = "source_down"
	KindCheckpoint        FindingKind = "checkpoint"
	KindResize            FindingKind = "resize"
	KindDeviceUnavailable FindingKind = "device_unavailable"
	KindDrift             FindingKind = "drift"
	KindConflict          FindingKind = "conflict"
	KindStateRefused      FindingKind = "state_refused"
	KindCPUsLeaked        FindingKind = "cpus_leaked"
	KindNotPinned         FindingKind = "not_pinned"
	KindDeviceUnhealthy   FindingKind = "device_unhealthy"
	KindDeviceLost        FindingKind = "device_lost"
)

// Severity says how soon a Finding needs a person.
type Severity string

// The severities, worst first.
const (
	Critical Severity = "critical"
	Warning  Severity = "warning"
	Info     Severity = "info"
)

// Severities lists every Severity, worst first.
func Severities() []Severity { return []Severity{Critical, Warning, Info} }

// Finding is something on the node that needs a person.
type Finding struct {
	Kind FindingKind `json:"kind"`
	// Subject is a source, a file, a resource or a pod's namespace and name.
	Subject   string `json:"subject"`
	Container string `json:"container,omitempty"`
	Title     string `json:"title"`
	Explanation
	// Since is zero where the start is unknown.
	Since time.Time `json:"since,omitzero"`
	// Confirmed is false for what has not yet been seen for long enough to be a fault.
	Confirmed bool     `json:"confirmed"`
	Severity  Severity `json:"severity"`
	// Pod is set for a finding about one pod, and Pods for one about several.
	Pod  *PodRef  `json:"pod,omitempty"`
	Pods []PodRef `json:"pods,omitempty"`
	// About names what is at fault: a file, a source, a resource, a drift setting, resize states or devices.
	About []string `json:"about,omitempty"`
}

// Concerns reports whether the finding is about a pod, alone or among others.
func (f *Finding) Concerns(pod PodRef) bool {
	return (f.Pod != nil && *f.Pod == pod) || slices.Contains(f.Pods, pod)
}

// Explanation says what happened and what to do about it.
type Explanation struct {
	Summary string `json:"summary"`
	// Message is the kubelet's own.
	Message  string `json:"message,omitempty"`
	NextStep string `json:"nextStep,omitempty"`
}
