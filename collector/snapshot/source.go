package snapshot

import "time"

// SourceName names one of the exporter's inputs.
type SourceName string

// The sources. A Snapshot lists the configured ones in this order.
const (
	SourcePodResources SourceName = "podresources"
	SourceAllocatable  SourceName = "allocatable"
	SourceCheckpoints  SourceName = "checkpoints"
	SourcePods         SourceName = "pods"
	SourceTopology     SourceName = "topology"
	SourceCgroups      SourceName = "cgroups"
	SourceNode         SourceName = "node"
	SourceSlices       SourceName = "slices"
	SourceConfig       SourceName = "config"
	SourceState        SourceName = "state"
)

// Reason is the kind of a source's failure.
type Reason string

// The reasons for which a source fails.
const (
	ReasonAbsent      Reason = "absent"
	ReasonDenied      Reason = "denied"
	ReasonTimeout     Reason = "timeout"
	ReasonThrottled   Reason = "throttled"
	ReasonTooLarge    Reason = "too_large"
	ReasonInvalid     Reason = "invalid"
	ReasonUnavailable Reason = "unavailable"
)

// Reasons lists every Reason.
func Reasons() []Reason {
	return []Reason{ReasonAbsent, ReasonDenied, ReasonTimeout, ReasonThrottled, ReasonTooLarge, ReasonInvalid, ReasonUnavailable}
}

// Source is the health of one input.
type Source struct {
	Name SourceName `json:"name"`
	// Target is the path or address that is read.
	Target      string    `json:"target"`
	Up          bool      `json:"up"`
	LastSuccess time.Time `json:"lastSuccess,omitzero"`
	// ReadSeconds is how long its last read took. A watched source has none.
	ReadSeconds *float64 `json:"-"`
	// Failure says why the source is down.
	Failure *Failure `json:"failure,omitempty"`
	// Errors counts failures since the exporter started.
	Errors map[Reason]uint64 `json:"errors,omitempty"`
}

// FindSource returns the zero Source, which is not up, for one that is not in use.
func FindSource(sources []Source, name SourceName) Source {
	for _, source := range sources {
		if source.Name == name {
			return source
		}
	}
	return Source{}
}

// Failure is an error with its remedy. It never quotes a file's contents.
type Failure struct {
	Reason  Reason `json:"reason"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
	// IsStarting is set for the empty answers that every kubelet gives for a moment after its start.
	IsStarting bool `json:"-"`
}

func (f *Failure) Error() string { return f.Message + "; " + f.Remedy }

// IsRefusal reports whether what was asked for is not there or not allowed, as against having failed.
func (f *Failure) IsRefusal() bool { return f.Reason == ReasonAbsent || f.Reason == ReasonDenied }
