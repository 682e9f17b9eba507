package findings

import (
	"cmp"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// This file has all that the stage writes to a state, besides what cannot be seen.

// markUnchecked says of each running container whether drift can judge it. The checks read that.
func (n *node) markUnchecked() {
	for pod, container := range snapshot.EachContainer(n.State.Pods) {
		container.Unchecked = n.whyUnchecked(pod, container)
	}
}

// addFindings gives the state its findings, and derives from them the evidence that it shows.
func (n *node) addFindings(found []dated) {
	state := n.State
	containers := map[*snapshot.Pod]polldata.Index[snapshot.Container]{}
	state.Findings = make([]snapshot.Finding, len(found))
	for i := range found {
		finding := &found[i]
		state.Findings[i] = finding.Finding
		if finding.Kind == snapshot.KindConflict {
			n.addConflict(finding)
		}
		if finding.Kind == snapshot.KindDeviceLost && finding.Confirmed {
			n.addLostDevices(finding)
		}
		if finding.Pod == nil {
			continue
		}
		pod := state.Pod(*finding.Pod)
		if pod == nil {
			continue
		}
		if _, isIndexed := containers[pod]; !isIndexed {
			containers[pod] = polldata.IndexContainers(pod.Containers)
		}
		if at := containers[pod].Of(finding.Container); at >= 0 {
			addEvidenceOfContainer(&pod.Containers[at], finding)
		} else if finding.Container == "" && finding.Kind == snapshot.KindDrift {
			pod.Drift = append(pod.Drift, finding.drift())
		}
	}
	for pod, container := range snapshot.EachContainer(state.Pods) {
		if n.looksAtCgroupsOf(pod) && container.Cgroup != nil && container.Unchecked != snapshot.UncheckedSandboxed && n.isPinnedByAnother(pod, container) {
			container.KernelCPUs = container.Cgroup.CPUs
		}
	}
}

func addEvidenceOfContainer(container *snapshot.Container, finding *dated) {
	if finding.Kind == snapshot.KindDrift {
		container.Drift = append(container.Drift, finding.drift())
	}
	if finding.Kind == snapshot.KindDeviceUnavailable {
		for _, part := range finding.Parts {
			device := snapshot.UnavailableDevice{Resource: finding.Resource, ID: part.Name, Suspicion: finding.suspicionOf(part)}
			container.Unavailable = append(container.Unavailable, device)
		}
	}
}

func (d *dated) drift() snapshot.Drift {
	expected := cmp.Or(d.Expected, &snapshot.Cgroup{}) // a saved one may lack it
	return snapshot.Drift{Setting: d.About[0], Expected: *expected, Suspicion: d.suspicionOf(d.Parts[0])}
}

func (n *node) addConflict(finding *dated) {
	conflict := snapshot.Conflict{Resource: finding.Resource, Pods: finding.Pods}
	conflict.Suspicion = snapshot.Suspicion{Since: finding.Since, Confirmed: finding.Confirmed}
	for _, part := range finding.Parts {
		conflict.IDs = append(conflict.IDs, part.Name)
	}
	n.State.Conflicts = append(n.State.Conflicts, conflict)
}

func (n *node) addLostDevices(finding *dated) {
	state := n.State
	at, isListed := slices.BinarySearchFunc(state.LostDevices, finding.Resource, func(group snapshot.DeviceGroup, name string) int {
		return cmp.Compare(group.Resource, name)
	})
	if !isListed {
		state.LostDevices = slices.Insert(state.LostDevices, at, snapshot.DeviceGroup{Resource: finding.Resource, Devices: []snapshot.Device{}})
	}
	lost := &state.LostDevices[at]
	lost.Omitted += finding.Unnamed
	missing := n.Inventory.Missing.DevicesOf(finding.Resource)
	for _, part := range finding.Parts {
		if i, found := slices.BinarySearchFunc(missing, snapshot.Device{ID: part.Name}, snapshot.Device.Compare); found {
			lost.Devices = append(lost.Devices, missing[i])
		}
	}
}
