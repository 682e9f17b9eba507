// Package join is the third stage of a poll. It turns the inputs and the inventory into a State, with no clock and
// no memory.
package join

import (
	"cmp"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Join returns the node as the inputs show it.
func Join(in *polldata.Inputs, inventory *polldata.Inventory) *polldata.Joined {
	state := &snapshot.State{Allocatable: in.Allocatable.Value, Checkpoints: checkpoints(in.Files.Value, inventory.Orphans), Rejected: rejectedPods(in)}
	state.HasPodStatus = in.HasStatus()
	SetNode(state, in.Node.Value)
	if in.Config.Value != nil {
		state.Config = in.Config.Value.Running
	}
	if in.Topology.Value != nil {
		state.CPUs = in.Topology.Value.CPUs
		state.KernelFreeHugePages = in.Topology.Value.FreeHugePages
	}
	if in.Locations.Value != nil {
		state.DeviceLocations = in.Locations.Value.Devices
	}
	if manager := in.Contents[polldata.CPUFile].Value; manager != nil {
		state.SharedPool = manager.SharedPool
	}
	allocated, actuated := in.Contents[polldata.AllocatedFile], in.Contents[polldata.ActuatedFile]
	shown := sizeFiles{allocated.Value, actuated.Value}
	fresh := sizeFiles{allocated.IfFresh(), actuated.IfFresh()}
	state.Pods = joinPods(inventory.Pods, shown, in.Cgroups.Value)

	joined := &polldata.Joined{State: state, FreshPods: state.Pods, Devices: heldDevices(state.Pods)}
	if shown != fresh {
		joined.FreshPods = joinPods(inventory.Pods, fresh, in.Cgroups.Value)
	}
	joined.PodUpdates = sizedUpdates(in, joined.FreshPods)
	addKeptByInit(state.Pods, inventory.Pods, managerState(in, polldata.CPUFile))
	joined.Claims = heldClaims(state.Pods, in.AdminAccess.Value)
	taken, knowsTaken := takenDevices(in, inventory, joined.Claims)
	if in.Slices.Value != nil {
		state.DRAPools = publishedPools(in.Slices.Value, taken, knowsTaken)
	}
	physical := newPhysicalDevices(joined)
	for i := range state.DRAPools {
		physical.markPoolHeldElsewhere(&state.DRAPools[i])
		countPool(&state.DRAPools[i], taken)
	}
	if state.Allocatable != nil {
		physical.markOffersHeldElsewhere(joined.Devices, markResliced(state, joined.Devices))
	}
	joined.Uses = physical.uses
	accountNUMA(joined, in, inventory)
	addShares(joined, inventory.Missing, physical)
	addPlacement(state)
	return joined
}

// SetNode gives a state the facts of a Node, or makes them unknown for nil.
func SetNode(state *snapshot.State, node *polldata.Node) {
	state.NodeSpec = nil
	if node == nil {
		node = &polldata.Node{}
	} else {
		state.NodeSpec = &node.Spec
	}
	state.NodeAllocatable = node.Allocatable
	state.KubeletVersion = node.KubeletVersion
	state.NodeCapacity = node.Capacity
}

func joinPods(live []polldata.LivePod, files sizeFiles, cgroups *polldata.Cgroups) []snapshot.Pod {
	pods := make([]snapshot.Pod, len(live))
	for i := range live {
		pod := &pods[i]
		*pod = live[i].Publish()
		addSizes(pod, files)
		addHoldings(pod, live[i].Holders)
		if cgroups != nil && pod.Status != nil {
			pod.Cgroup = cgroups.ByID[pod.NodeUID].Cgroup
			for j := range pod.Containers {
				pod.Containers[j].Cgroup = cgroups.ByID[pod.Containers[j].RuntimeID].Cgroup
			}
		}
	}
	return pods
}

func checkpoints(files *polldata.Files, orphans map[string]int) (states []snapshot.Checkpoint) {
	if files == nil {
		return nil
	}
	for _, file := range files {
		state := file.Checkpoint
		if count, known := orphans[file.File]; known {
			state.Orphans = &count
		}
		states = append(states, state)
	}
	slices.SortFunc(states, func(a, b snapshot.Checkpoint) int { return cmp.Compare(a.File, b.File) })
	return states
}

func rejectedPods(in *polldata.Inputs) (rejected []snapshot.Pod) {
	if !in.HasStatus() {
		return nil
	}
	for _, pod := range in.Pods.Value.ByNodeUID {
		if pod.Status.Rejection != nil {
			rejected = append(rejected, pod.Publish())
		}
	}
	slices.SortFunc(rejected, func(a, b snapshot.Pod) int {
		return cmp.Or(b.Status.RejectedAt().Compare(a.Status.RejectedAt()), a.Compare(b.PodRef))
	})
	return rejected
}
