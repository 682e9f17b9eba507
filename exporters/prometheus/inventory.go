package prometheus

import (
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// inventoryFamilies returns the node's devices, held or free. A resource or a pool has at most maxIDs series.
func inventoryFamilies(maxIDs int) []family {
	count := func(name, help string, of func(*snapshot.DRAPool) *int) family {
		return family{name: name, help: help, labels: []string{"driver", "pool"}, collect: func(snap *snapshot.Snapshot, s *series) {
			for i := range snap.DRAPools {
				if pool := &snap.DRAPools[i]; of(pool) != nil {
					s.add(float64(*of(pool)), pool.Driver, pool.Name)
				}
			}
		}}
	}
	return []family{{
		name: "device_info", labels: []string{"resource", "device_id", "parent_id", "numa_node", "pci_address"},
		help: "A device that a device plugin offers, held or free.",
		isSame: func(a, b *snapshot.Snapshot) bool {
			return a.Allocatable == b.Allocatable && areDeepEqual(a.DeviceLocations, b.DeviceLocations)
		},
		collect: func(snap *snapshot.Snapshot, s *series) {
			for _, group := range offeredDevices(snap.State) {
				for _, device := range firstOf(group.Devices, maxIDs) {
					location := snap.Locate(group.Resource, device)
					s.add(1, group.Resource, device.ID, location.ParentID, location.NUMA.String(), location.PCIAddress)
				}
			}
		},
	}, {
		name: "dra_device_info", labels: []string{"driver", "pool", "device", "uuid", "parent_uuid", "product", "pci_address", "numa_node"},
		help:   "A device that a DRA driver publishes for this node, held or free.",
		isSame: func(a, b *snapshot.Snapshot) bool { return areDeepEqual(a.DRAPools, b.DRAPools) },
		collect: func(snap *snapshot.Snapshot, s *series) {
			for _, pool := range snap.DRAPools {
				for _, device := range firstOf(pool.Devices, maxIDs) {
					s.add(1, pool.Driver, pool.Name, device.Name, device.UUID, device.ParentUUID, device.Product, device.PCIAddress, device.NUMA.String())
				}
			}
		},
	},
		count("dra_devices_published", "Devices in a DRA driver's pool.", func(pool *snapshot.DRAPool) *int { return &pool.Published }),
		count("dra_devices_held", "Devices in a DRA driver's pool that pods on this node hold.", func(pool *snapshot.DRAPool) *int { return pool.Held }),
		count("dra_devices_free", "Devices in a DRA driver's pool of which nothing is held.", func(pool *snapshot.DRAPool) *int { return pool.Free }),
	}
}

func offeredDevices(state *snapshot.State) []snapshot.DeviceGroup {
	if state.Allocatable == nil {
		return nil
	}
	return state.Allocatable.Devices
}

func droppedFromInventory(state *snapshot.State, maxIDs int, excluded func(name string) bool) (dropped int) {
	for _, group := range offeredDevices(state) {
		if over := len(group.Devices) - maxIDs; over > 0 && !excluded(prefix+"device_info") {
			dropped += over
		}
	}
	for _, pool := range state.DRAPools {
		if over := len(pool.Devices) - maxIDs; over > 0 && !excluded(prefix+"dra_device_info") {
			dropped += over
		}
	}
	return dropped
}
