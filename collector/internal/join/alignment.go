package join

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// isAligned reports whether one NUMA node has all of a holding's CPUs and memory and is among each device's nodes.
// It is nil where that cannot be told.
func isAligned(holding snapshot.Holding, cpus []snapshot.CPU) *bool {
	if holding.IsZero() {
		return nil
	}
	touched := holding.NUMANodes(cpus)
	if touched.IsEmpty() {
		return nil
	}
	pinned := snapshot.Holding{CPUs: holding.CPUs, Memory: holding.Memory}.NUMANodes(cpus)
	aligned := pinned.Size() <= 1 && slices.ContainsFunc(touched.UnsortedList(), func(node int) bool {
		isFar := func(device snapshot.Device) bool { return !device.NUMA.IsEmpty() && !device.NUMA.Contains(node) }
		return (pinned.IsEmpty() || pinned.Contains(node)) &&
			!slices.ContainsFunc(holding.Devices, func(group snapshot.DeviceGroup) bool { return slices.ContainsFunc(group.Devices, isFar) })
	})
	if aligned && slices.ContainsFunc(holding.CPUs.UnsortedList(), func(id int) bool { return snapshot.NodeOfCPU(cpus, id).IsEmpty() }) {
		return nil
	}
	return &aligned
}
