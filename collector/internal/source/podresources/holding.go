package podresources

import (
	"cmp"
	"maps"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// holdingBuilder takes entries in any order and with repeats.
type holdingBuilder struct {
	devices map[string][]snapshot.Device
	dra     []snapshot.DRADevice
	cpus    []int
	memory  []snapshot.MemoryBlock
}

func (b *holdingBuilder) addDevice(resource string, device snapshot.Device) {
	if b.devices == nil {
		b.devices = map[string][]snapshot.Device{}
	}
	b.devices[resource] = append(b.devices[resource], device)
}

func (b *holdingBuilder) build() snapshot.Holding {
	var held snapshot.Holding
	for _, resource := range slices.Sorted(maps.Keys(b.devices)) {
		held.Devices = append(held.Devices, snapshot.DeviceGroup{Resource: resource, Devices: mergeDevices(b.devices[resource])})
	}
	held.CPUs = snapshot.NewIDSet(b.cpus...)
	slices.SortFunc(b.dra, func(a, b snapshot.DRADevice) int {
		return cmp.Or(cmp.Compare(a.Claim, b.Claim), cmp.Compare(a.Driver, b.Driver), cmp.Compare(a.Pool, b.Pool),
			cmp.Compare(a.Device, b.Device), cmp.Compare(a.ShareID, b.ShareID), cmp.Compare(a.CDIDevice, b.CDIDevice))
	})
	held.DRA = slices.Compact(b.dra)
	// The kubelet keeps one block for a type and a set of nodes, so a second one is a repeat and is not added.
	slices.SortFunc(b.memory, func(a, b snapshot.MemoryBlock) int { return cmp.Or(a.Compare(b), cmp.Compare(b.Bytes, a.Bytes)) })
	held.Memory = slices.CompactFunc(b.memory, func(a, b snapshot.MemoryBlock) bool { return a.Compare(b) == 0 })
	return held
}

// mergeDevices makes one device of the entries that the kubelet gives for each of its NUMA nodes.
func mergeDevices(entries []snapshot.Device) []snapshot.Device {
	slices.SortFunc(entries, snapshot.Device.Compare)
	merged := entries[:0]
	for _, entry := range entries {
		if last := len(merged) - 1; last >= 0 && merged[last].ID == entry.ID {
			merged[last].NUMA = merged[last].NUMA.With(entry.NUMA)
		} else {
			merged = append(merged, entry)
		}
	}
	return merged
}
