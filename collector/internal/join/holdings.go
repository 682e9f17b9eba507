package join

import (
	"cmp"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func addHoldings(pod *snapshot.Pod, holders []polldata.Holder) {
	if holders == nil {
		return
	}
	containerIndex := polldata.IndexContainers(pod.Containers)
	for _, holder := range holders[1:] {
		if holder.Holding.IsZero() {
			continue
		}
		i := containerIndex.Of(holder.Name)
		if i < 0 { // the pod's status may be an older namesake's, which must not hide a holder
			i = len(pod.Containers)
			pod.Containers = append(pod.Containers, snapshot.Container{Name: holder.Name})
		}
		pod.Containers[i].Holding = holder.Holding
		pod.CPUs = pod.CPUs.With(holder.Holding.CPUs)
		pod.Memory = addBlocks(pod.Memory, holder.Holding.Memory)
	}
	own := holders[0].Holding
	if !own.CPUs.IsEmpty() {
		pod.CPUs = own.CPUs
	}
	if own.Memory != nil {
		pod.Memory = own.Memory
	}
}

func addBlocks(total, blocks []snapshot.MemoryBlock) []snapshot.MemoryBlock {
	for _, block := range blocks {
		if i, found := slices.BinarySearchFunc(total, block, snapshot.MemoryBlock.Compare); found {
			total[i].Bytes += block.Bytes
		} else {
			total = slices.Insert(total, i, block)
		}
	}
	return total
}

func heldDevices(pods []snapshot.Pod) map[string]polldata.HeldDevices {
	held := map[string]polldata.HeldDevices{}
	for pod, container := range snapshot.EachContainer(pods) {
		for _, group := range container.Holding.Devices {
			all := slices.Grow(held[group.Resource], len(group.Devices))
			for k := range group.Devices {
				all = append(all, polldata.HeldDevice{Device: &group.Devices[k], Pod: pod})
			}
			held[group.Resource] = all
		}
	}
	for _, devices := range held {
		slices.SortFunc(devices, func(a, b polldata.HeldDevice) int { return cmp.Compare(a.ID, b.ID) })
	}
	return held
}
