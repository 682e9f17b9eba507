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
	for pod, container := range n.containersWithCgroups() {
		container.Unchecked = n.whyUnchecked(pod, container)
	}
}

// addFindings gives the state its findings, and derives from them the evidence that it shows.
func (n *node) addFindings(found []dated) {
	state, containers := n.State, map[*snapshot.Pod]polldata.Index[snapshot.Container]{}
	state.Findings = make([]snapshot.Finding, len(found))
	for i := range found {
		finding := &found[i]
		if state.Findings[i] = finding.Finding; finding.Pod == nil {
			n.addEvidenceOfNode(finding)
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
	for pod, container := range n.containersWithCgroups() {
		if container.Cgroup != nil && container.Unchecked != snapshot.UncheckedSandboxed && n.isPinnedByAnother(pod, container) {
			container.KernelCPUs = container.Cgroup.CPUs
		}
	}
}

func addEvidenceOfContainer(container *snapshot.Container, finding *dated) {
	if finding.Kind == snapshot.KindDrift {
		container.Drift = append(container.Drift, finding.drift())
	}
	for i := 0; finding.Kind == snapshot.KindDeviceUnavailable && i < len(finding.parts); i++ {
		part := finding.parts[i]
		container.Unavailable = append(container.Unavailable, snapshot.UnavailableDevice{Resource: finding.Resource, ID: part.name, Suspicion: part.Suspicion})
	}
}

func (d *dated) drift() snapshot.Drift {
	return snapshot.Drift{Setting: d.About[0], Expected: d.expected, Suspicion: d.parts[0].Suspicion}
}

func (n *node) addEvidenceOfNode(finding *dated) {
	switch state := n.State; {
	case finding.Kind == snapshot.KindConflict:
		conflict := snapshot.Conflict{Resource: finding.Resource, Pods: finding.Pods, Suspicion: snapshot.Suspicion{Since: finding.Since, Confirmed: finding.Confirmed}}
		for _, part := range finding.parts {
			conflict.IDs = append(conflict.IDs, part.name)
		}
		state.Conflicts = append(state.Conflicts, conflict)
	case finding.Kind == snapshot.KindDeviceLost && finding.Confirmed:
		at, found := slices.BinarySearchFunc(state.LostDevices, finding.Resource, func(group snapshot.DeviceGroup, name string) int { return cmp.Compare(group.Resource, name) })
		if !found {
			state.LostDevices = slices.Insert(state.LostDevices, at, snapshot.DeviceGroup{Resource: finding.Resource, Devices: []snapshot.Device{}})
		}
		lost, missing := &state.LostDevices[at], n.Inventory.Missing.DevicesOf(finding.Resource)
		lost.Omitted += finding.unnamed
		for _, part := range finding.parts {
			if i, found := slices.BinarySearchFunc(missing, snapshot.Device{ID: part.name}, snapshot.Device.Compare); found {
				lost.Devices = append(lost.Devices, missing[i])
			}
		}
	}
}
