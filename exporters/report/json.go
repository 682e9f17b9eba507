package report

import (
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Snapshot writes a snapshot as one line of JSON.
func Snapshot(w io.Writer, snap *snapshot.Snapshot) error {
	return json.NewEncoder(w).Encode(newSnapshotDocument(snap))
}

type snapshotDocument struct {
	snapshot.Snapshot
	IDsOmitted int `json:"idsOmitted,omitempty"`
}

func newSnapshotDocument(snap *snapshot.Snapshot) snapshotDocument {
	limit := &idLimit{}
	state := *snap.State
	state.Pods = make([]snapshot.Pod, len(snap.Pods))
	for i, pod := range snap.Pods {
		state.Pods[i] = limit.pod(pod)
	}
	state.Conflicts = slices.Clone(snap.Conflicts)
	for i, conflict := range snap.Conflicts {
		state.Conflicts[i].IDs = cut(limit, conflict.IDs)
	}
	state.DRAPools = slices.Clone(snap.DRAPools)
	for i, pool := range snap.DRAPools {
		state.DRAPools[i].Devices = cut(limit, pool.Devices)
		state.DRAPools[i].Outdated = cut(limit, pool.Outdated)
	}
	state.LostDevices = limit.groups(snap.LostDevices)
	state.Resliced = limit.groups(snap.Resliced)
	state.HeldElsewhere = limit.groups(snap.HeldElsewhere)
	if snap.Allocatable != nil {
		state.Allocatable = new(limit.holding(*snap.Allocatable))
	}
	document := snapshotDocument{*snap, limit.omitted}
	document.State = &state
	return document
}

type podDocument struct {
	Node          string                  `json:"node"`
	TakenAt       time.Time               `json:"takenAt"`
	Pod           snapshot.Pod            `json:"pod"`
	PodAlone      bool                    `json:"podAlone,omitempty"`
	Differences   []sizes.Difference      `json:"differences"`
	Explanations  []snapshot.Explanation  `json:"explanations"`
	Findings      []Finding               `json:"findings"`
	RecentResizes []snapshot.ClosedResize `json:"recentResizes,omitempty"`
	RecentSince   time.Time               `json:"recentSince,omitzero"`
	Interference  []snapshot.Interference `json:"interference,omitempty"`
	NUMA          []snapshot.NUMAAccount  `json:"numa,omitempty"`
	FreeCores     []snapshot.FreeCores    `json:"freeCores,omitempty"`
	Fit           *admission.Verdict      `json:"fit,omitempty"`
	IDsOmitted    int                     `json:"idsOmitted,omitempty"`
}

func newPodDocument(snap *snapshot.Snapshot, pod *snapshot.Pod, options Options) podDocument {
	var limit idLimit
	limited := limit.pod(*pod)
	return podDocument{
		Node: snap.Node, TakenAt: snap.TakenAt, Pod: limited, PodAlone: options.PodAlone, Findings: findingsOfPod(snap, pod), IDsOmitted: limit.omitted,
		Differences: []sizes.Difference{}, Explanations: []snapshot.Explanation{},
	}
}

// The encoder holds the whole document, within the exporter's memory limit even for a command run through kubectl exec.
const maxIDsInJSON = 1024

// idLimit copies values with their lists of devices cut short, and counts what it leaves out.
type idLimit struct{ omitted int }

func cut[T any](limit *idLimit, items []T) []T {
	kept := min(len(items), maxIDsInJSON)
	limit.omitted += len(items) - kept
	return items[:kept]
}

func (l *idLimit) holding(h snapshot.Holding) snapshot.Holding {
	h.DRA = cut(l, h.DRA)
	h.Devices = l.groups(h.Devices)
	return h
}

func (l *idLimit) groups(whole []snapshot.DeviceGroup) []snapshot.DeviceGroup {
	groups := slices.Clone(whole)
	for i, group := range whole {
		l.omitted += group.Omitted // a snapshot that came as JSON was cut before
		groups[i].Devices = cut(l, group.Devices)
		groups[i].Omitted = group.Count() - len(groups[i].Devices)
	}
	return groups
}

func (l *idLimit) pod(pod snapshot.Pod) snapshot.Pod {
	pod.Containers = slices.Clone(pod.Containers)
	for i := range pod.Containers {
		c := &pod.Containers[i]
		c.Holding = l.holding(c.Holding)
		c.Unavailable = cut(l, c.Unavailable)
		c.Shares = c.Shares[:min(len(c.Shares), maxIDsInJSON)]
	}
	return pod
}
