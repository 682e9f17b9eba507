package polldata

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Harm is what a completed resize has done to a container or, with none named, to a pod as a whole.
type Harm struct {
	Kind      snapshot.FindingKind
	Pod       *snapshot.Pod
	Container string
	// Trace, End and AskedBy are those of the resize. Change is the part of it that did the harm, and Field the field.
	Trace   snapshot.SpanRef
	End     time.Time
	AskedBy string
	Change  snapshot.SizeChange
	Field   snapshot.Field
	// MayBeEitherLimit is set where both limits fell, and it cannot be told which did the harm.
	MayBeEitherLimit bool
	// Baselines have in Old the sizes to go back to, and in New those that apply now. The first has Field.
	Baselines []snapshot.SizeChange
	// Since is the time of the first kill or restart, or of the eviction.
	Since time.Time
	// Fraction and FractionBefore are of the periods in which it ran for throttling, and of its time for waiting.
	Fraction, FractionBefore float64
	// Use is what an evicted container had, in bytes, or 0.
	Use int64
	// Variable was set from the limit in Change.Old.
	Variable string
}

// ContainerEnd is how one run of a container ended.
type ContainerEnd struct {
	StartedAt, FinishedAt time.Time
	// HadOOMKill says that some process of the run was killed for memory: containerd keeps that reason to the exit.
	HadOOMKill bool
	// WasOOMKilled says that the main process was.
	WasOOMKilled bool
}

// MemoryEviction is the kubelet's account of a pod that it evicted because the node was low on memory.
type MemoryEviction struct {
	// At is zero where the status has no time.
	At time.Time
	// Uses has each container that was above its request and, with no name, a pod that has a request of its own.
	Uses []MemoryUse
}

// MemoryUse is a working set beside its request, in bytes.
type MemoryUse struct {
	Container    string
	Use, Request int64
}

// Resources says which of CPU and memory are meant.
type Resources struct{ CPU, Memory bool }

// Counters tell of a size that is too low. They count from the start of their cgroup.
type Counters struct {
	// Periods are those of the CPU quota in which it ran, and Throttled those in which it ran out.
	Periods, Throttled int64
	// OOMKills counts the kills by any OOM killer, also in the cgroups below it, but not on cgroup v1.
	OOMKills int64
	// LimitHits counts how often its limit, or one below it, left nothing but to kill. cgroup v1 has no such count.
	LimitHits int64
	// OwnLimitHits leaves out the limits below it. It is read only for a pod that has a memory limit as a whole.
	OwnLimitHits                                           int64
	HasPeriods, HasOOMKills, HasLimitHits, HasOwnLimitHits bool
	CPUPressure, MemoryPressure                            Pressure
}

// Pressure has the fractions of the last 10, 60 and 300 seconds in which some task of a cgroup waited for a resource.
type Pressure struct {
	Last10s, Last60s, Last300s float64
	IsKnown                    bool
}
