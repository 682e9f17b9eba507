package snapshot

import (
	"cmp"
	"slices"
	"time"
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
	// ID is the same for as long as the finding is, also after a restart of the exporter. Findings that tell of one
	// fault share it: its confirmed and its unconfirmed devices, or the two states of a resize.
	ID   string      `json:"id"`
	Kind FindingKind `json:"kind"`
	// Subject is a source, a file, a resource or a pod's namespace and name.
	Subject   string `json:"subject"`
	Container string `json:"container,omitempty"`
	// Resource is set for a finding about the devices or CPUs of one resource or DRA driver.
	Resource string `json:"resource,omitempty"`
	Title    string `json:"title"`
	Explanation
	// Since is zero where the start is unknown.
	Since time.Time `json:"since,omitzero"`
	// Confirmed is false for what has not yet been seen for long enough to be a fault.
	Confirmed bool `json:"confirmed"`
	// Stale is set for a confirmed finding that cannot be checked now, because a source that it needs is down.
	Stale    bool     `json:"stale,omitempty"`
	Severity Severity `json:"severity"`
	// Pod is set for a finding about one pod, and Pods for one about several.
	Pod  *PodRef  `json:"pod,omitempty"`
	Pods []PodRef `json:"pods,omitempty"`
	// Workload is that of Pod.
	Workload Workload `json:"workload,omitzero"`
	// ExplainedBy is the ID of the finding that is its cause, and that alerts in its place.
	ExplainedBy string `json:"explainedBy,omitempty"`
	// About names what is at fault: a file, a source, a resource, a drift setting, resize states or devices.
	About []string `json:"about,omitempty"`
	// Advice has the resize that would mend it, where one is known.
	Advice *ResizeAdvice `json:"advice,omitempty"`
	// Template is set where a change to the workload's pod template would mend it.
	Template *TemplateAdvice `json:"template,omitempty"`
	// Trace identifies the closed resize that led to it, if one did.
	Trace SpanRef `json:"trace,omitzero"`
	// FirstSeen is when an exporter first saw it.
	FirstSeen time.Time `json:"-"`
}

// IsNote reports whether the finding only informs.
func (f *Finding) IsNote() bool { return f.Severity == Info && f.Kind.Rule().InfoIsNote }

// Counts reports whether the finding changes an exit code.
func (f *Finding) Counts() bool { return f.Confirmed && !f.IsNote() }

// IsDueForEvent reports whether the finding should have a Kubernetes Event by now.
func (f *Finding) IsDueForEvent(now time.Time) bool {
	return f.Counts() && now.Sub(f.FirstSeen) >= f.Kind.Rule().EventAfter
}

// AllPods returns the one pod or the several that the finding is about.
func (f *Finding) AllPods() []PodRef {
	if f.Pod != nil {
		return []PodRef{*f.Pod}
	}
	return f.Pods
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

// WorstFirst orders findings for a reader: those that count, the unconfirmed and then notes, each by severity.
func WorstFirst(a, b *Finding) int {
	return cmp.Or(cmp.Compare(a.group(), b.group()), cmp.Compare(slices.Index(Severities(), a.Severity), slices.Index(Severities(), b.Severity)))
}

func (f *Finding) group() int {
	switch {
	case f.Counts():
		return 0
	case !f.IsNote():
		return 1
	default:
		return 2
	}
}

// RootFinding is a fault that should alert, since no other explained it when it began. It lasts until the fault clears.
// Its fields are those of its Finding, but one of KindResize stands for the resize, whatever its state.
type RootFinding struct {
	Kind     FindingKind
	Severity Severity
	// Pod is zero for a fault of the node.
	Pod       PodRef
	Workload  Workload
	Container string
	Resource  string
	About     []string
	// Since is when it became a root finding.
	Since time.Time
}

// IsNotable reports whether a pod has a resize, a holding or a confirmed finding.
func (s *State) IsNotable(pod *Pod) bool {
	isAboutPod := func(finding Finding) bool { return finding.Confirmed && finding.Concerns(pod.PodRef) }
	return pod.Resize != nil || pod.holdsAnything() || slices.ContainsFunc(s.Findings, isAboutPod)
}

func (p *Pod) holdsAnything() bool {
	holds := func(container Container) bool { return !container.Holding.IsZero() || !container.KernelCPUs.IsEmpty() }
	return !p.CPUs.IsEmpty() || p.Memory != nil || p.KeptByInit != nil || slices.ContainsFunc(p.Containers, holds)
}
