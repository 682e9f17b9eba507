package collector

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/internal/lifecycle"
	"github.com/podresources/podresources-exporter/collector/internal/source/checkpoint"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

type accountKey struct{ resource, numa string }

// tally is a NUMAAccount while it is being counted.
type tally struct {
	numa                        snapshot.IDSet
	allocatable, assigned, free int64
	// assignedUnknown also makes free unknown, as does allocatableUnknown.
	allocatableUnknown, assignedUnknown bool
}

type tallies struct {
	byKey map[accountKey]*tally
	// last spares spelling out the same NUMA set for each of many devices.
	last         *tally
	lastResource string
}

func (t *tallies) of(resource string, numa snapshot.IDSet) *tally {
	if t.last != nil && t.lastResource == resource && t.last.numa.Equals(numa.CPUSet) {
		return t.last
	}
	key := accountKey{resource, numa.String()}
	if t.byKey[key] == nil {
		t.byKey[key] = &tally{numa: numa}
	}
	t.last, t.lastResource = t.byKey[key], resource
	return t.last
}

// accountNUMA fills in what each NUMA node can hand out, has handed out and has left.
func (n *node) accountNUMA(state *snapshot.State, in *inputs, devices map[string][]heldDevice) {
	counted := &tallies{byKey: map[accountKey]*tally{}}
	var allocatable snapshot.Holding
	if in.allocatable != nil {
		allocatable = *in.allocatable
	}
	// A restarting kubelet's first replies lack pods, whose holdings are then unknown and not free.
	listIsWhole := in.listing != nil && !slices.ContainsFunc(state.Pods, func(pod snapshot.Pod) bool {
		return pod.Status != nil && pod.Status.Phase == "Running" && !pod.Status.Deleting && n.ledger.Account(lifecycle.NameOf(&pod)) == nil
	})
	isLive := liveTest(state.Pods, in)
	state.FreeCores = countCPUs(counted, state, allocatable.CPUs, in.shown[checkpoint.CPUs], isLive, listIsWhole)
	countMemory(counted, state.Pods, allocatable.Memory, in.shown[checkpoint.Memory], isLive, listIsWhole)
	countDevices(counted, state.Pods, allocatable, devices, in.listing != nil)

	keys := slices.SortedFunc(maps.Keys(counted.byKey), func(a, b accountKey) int {
		return cmp.Or(cmp.Compare(a.resource, b.resource), counted.byKey[a].numa.Compare(counted.byKey[b].numa))
	})
	hidden := hiddenDevices(state.Pods)
	for _, key := range keys {
		tally := counted.byKey[key]
		account := snapshot.NUMAAccount{Resource: key.resource, NUMA: tally.numa}
		if in.allocatable != nil && !tally.allocatableUnknown {
			account.Allocatable = new(tally.allocatable)
		}
		if !tally.assignedUnknown {
			account.Assigned = new(tally.assigned)
		}
		if account.Allocatable != nil && account.Assigned != nil && !hidden[key.resource] {
			account.Free = new(tally.free)
		}
		state.NUMA = append(state.NUMA, account)
	}
}

// liveTest returns a test of whether a state file's UID is a live pod's, or nil where nothing tells.
func liveTest(pods []snapshot.Pod, in *inputs) func(nodeUID string) bool {
	if !in.hasStatus && (in.names == nil || in.listing == nil) {
		return nil
	}
	live := make(map[string]bool, len(pods))
	for i := range pods {
		live[pods[i].NodeUID] = true
	}
	return func(nodeUID string) bool { return live[nodeUID] }
}

func countCPUs(counted *tallies, state *snapshot.State, allocatable snapshot.IDSet, manager *snapshot.CheckpointContents, isLive func(string) bool, listIsWhole bool) []snapshot.FreeCores {
	held := map[int]bool{}
	hold := func(cpus snapshot.IDSet) {
		for _, cpu := range cpus.UnsortedList() {
			held[cpu] = true
		}
	}
	for i := range state.Pods {
		hold(state.Pods[i].CPUs)
	}
	if manager != nil {
		for _, entry := range manager.Pods {
			// The kubelet drops a dead pod's CPUs within seconds, so an entry of unknown fate counts as held.
			if isLive == nil || isLive(entry.UID) {
				hold(entry.CPUs)
				for _, container := range entry.Containers {
					hold(container.CPUs)
				}
			}
		}
	}
	if allocatable.IsEmpty() && len(held) == 0 {
		return nil // the policy is not static
	}
	known := listIsWhole || manager != nil
	takenCores := map[int]bool{}
	for _, cpu := range state.CPUs {
		tally := counted.of(snapshot.ResourceCPU, cpu.NUMA)
		tally.allocatableUnknown, tally.assignedUnknown = allocatable.IsEmpty(), !known
		free := allocatable.Contains(cpu.ID) && !held[cpu.ID]
		tally.allocatable += oneIf(allocatable.Contains(cpu.ID))
		tally.assigned += oneIf(held[cpu.ID])
		tally.free += oneIf(free)
		takenCores[cpu.Core] = takenCores[cpu.Core] || !free
	}
	if allocatable.IsEmpty() || !known {
		return nil
	}
	return freeCores(state.CPUs, takenCores)
}

func freeCores(cpus []snapshot.CPU, taken map[int]bool) []snapshot.FreeCores {
	var nodes []snapshot.FreeCores
	for _, cpu := range cpus {
		i, found := slices.BinarySearchFunc(nodes, cpu.NUMA, func(node snapshot.FreeCores, numa snapshot.IDSet) int { return node.NUMA.Compare(numa) })
		if !found {
			nodes = slices.Insert(nodes, i, snapshot.FreeCores{NUMA: cpu.NUMA})
		}
		if cpu.ID == cpu.Core && !taken[cpu.Core] {
			nodes[i].Cores++
		}
	}
	return nodes
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func countDevices(counted *tallies, pods []snapshot.Pod, allocatable snapshot.Holding, held map[string][]heldDevice, listed bool) {
	for _, group := range allocatable.Devices {
		for _, device := range group.Devices {
			_, taken := slices.BinarySearchFunc(held[group.Resource], device.ID, func(held heldDevice, id string) int { return cmp.Compare(held.ID, id) })
			tally := counted.of(group.Resource, device.NUMA)
			tally.allocatable++
			tally.free += oneIf(!taken)
			tally.assignedUnknown = !listed
		}
	}
	lost := confirmedLosses(pods)
	for resource, devices := range held {
		// After a restart the kubelet has no device of a resource until its plugin registers again.
		unknown := allocatable.DevicesOf(resource) == nil && !lost[resource]
		for holders := range byDevice(devices) {
			tally := counted.of(resource, holders[0].NUMA)
			tally.assigned++
			tally.allocatableUnknown = unknown
		}
	}
}

func confirmedLosses(pods []snapshot.Pod) map[string]bool {
	lost := map[string]bool{}
	for i := range pods {
		for j := range pods[i].Containers {
			for _, device := range pods[i].Containers[j].Unavailable {
				lost[device.Resource] = lost[device.Resource] || device.Confirmed
			}
		}
	}
	return lost
}

// hiddenDevices returns the resources of which an admitted container has devices that the kubelet does not list:
// an init container's, an old kubelet's sidecar's, or any just after a restart.
func hiddenDevices(pods []snapshot.Pod) map[string]bool {
	hidden := map[string]bool{}
	for i := range pods {
		if status := pods[i].Status; status == nil || status.StartedAt.IsZero() {
			continue
		}
		for j := range pods[i].Containers {
			container := &pods[i].Containers[j]
			for _, request := range container.OtherRequests {
				if strings.Contains(request.Resource, "/") && container.Holding.DevicesOf(request.Resource) == nil {
					hidden[request.Resource] = true
				}
			}
		}
	}
	return hidden
}
