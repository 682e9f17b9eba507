package records

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/kubelet/startup"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Findings is the confirmed findings, the resizes that have waited long enough for an alert, and the past of config.yaml.
type Findings struct {
	Confirmed      []Finding       `json:"confirmed,omitzero"`
	OverdueResizes []OverdueResize `json:"overdueResizes,omitzero"`
	MemoryHighs    []MemoryHigh    `json:"memoryHighs,omitzero"`
	KubeletConfig  KubeletConfig   `json:"kubeletConfig,omitzero"`
}

// KubeletConfig is what config.yaml has said since the kubelet's last successful start: policies, CPUs and amounts.
type KubeletConfig struct {
	KubeletStart time.Time `json:"kubeletStart,omitzero"`
	// AtStart is absent unless an exporter saw the version that the kubelet started with.
	AtStart startup.Settings `json:"atStart,omitzero"`
	EverSet startup.Settings `json:"everSet,omitzero"`
}

// Finding is a confirmed finding as it was last seen, with its timers.
type Finding struct {
	snapshot.Finding `json:"finding"`
	// Parts has one with no name for a finding whose check gives none.
	Parts []FindingPart `json:"parts"`
	// SeenWith has the sources that it rested on. It is stale until each has answered the next exporter.
	SeenWith []snapshot.SourceName `json:"seenWith,omitzero"`
	// RootSince is zero unless it is a root finding.
	RootSince   time.Time `json:"rootSince,omitzero"`
	RestsOnNode bool      `json:"restsOnNode,omitzero"`
	// Expected is the kubelet's view of a setting that has drifted.
	Expected *snapshot.Cgroup `json:"expected,omitzero"`
	// Unnamed counts lost devices whose IDs are unknown. ForgetMark is the Node's annotation that forgets them, as it was.
	Unnamed    int    `json:"unnamed,omitzero"`
	ForgetMark string `json:"forgetMark,omitzero"`
}

// FindingPart is a device, a CPU or a container's run that has a timer of its own. With no name it is the whole finding.
type FindingPart struct {
	Name  string    `json:"name,omitzero"`
	Since time.Time `json:"since"`
}

// OverdueResize is an open resize that has been in one state for too long.
type OverdueResize struct {
	Pod      snapshot.PodRef   `json:"pod"`
	Workload snapshot.Workload `json:"workload,omitzero"`
	Since    time.Time         `json:"since"`
}

// MemoryHigh is a cgroup's memory.high, with the memory limit that it had when that value was first read.
type MemoryHigh struct {
	// ID is a container's, or a pod's node-side UID.
	ID         string `json:"id"`
	Bytes      int64  `json:"bytes"`
	UnderLimit int64  `json:"underLimit"`
}
