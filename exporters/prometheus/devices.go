package prometheus

import "github.com/podresources/podresources-exporter/collector/snapshot"

// perIDFamily has a series for each device of a container, up to a cap.
type perIDFamily struct {
	name, help string
	labels     []string
	// collect adds the first series, as far as there is room.
	collect func(container *snapshot.Container, room int, s *series)
	count   func(*snapshot.Container) int
}

func perIDFamilies() []perIDFamily {
	return []perIDFamily{{
		name: "container_device_info", labels: containerLabels("resource", "device_id", "parent_id", "numa_node"),
		help: "A device plugin's device that a container holds.",
		collect: func(container *snapshot.Container, room int, s *series) {
			for _, group := range container.Holding.Devices {
				for i, device := range firstOf(group.Devices, room) {
					s.add(1, group.Resource, device.ID, container.ParentOf(group, i), device.NUMA.String())
					room--
				}
			}
		},
		count: func(container *snapshot.Container) (count int) {
			for _, group := range container.Holding.Devices {
				count += len(group.Devices)
			}
			return count
		},
	}, {
		name: "container_dra_device_info", labels: containerLabels("claim", "driver", "pool", "device", "share_id", "cdi_device"),
		help: "A device that a container holds through a resource claim.",
		collect: func(container *snapshot.Container, room int, s *series) {
			for _, device := range firstOf(container.Holding.DRA, room) {
				s.add(1, device.Claim, device.Driver, device.Pool, device.Device, device.ShareID, device.CDIDevice)
			}
		},
		count: func(container *snapshot.Container) int { return len(container.Holding.DRA) },
	}, {
		name: "container_device_share", labels: containerLabels("resource", "parent_id"),
		help: "A container's fraction of a physical device.",
		collect: func(container *snapshot.Container, room int, s *series) {
			for _, share := range firstOf(container.Shares, room) {
				s.add(share.Share, share.Resource, share.ParentID)
			}
		},
		count: func(container *snapshot.Container) int { return len(container.Shares) },
	}, {
		name: "container_device_unavailable", labels: containerLabels("resource", "device_id"),
		help: "A held device that has not been allocatable for a minute.",
		collect: func(container *snapshot.Container, room int, s *series) {
			for _, device := range container.Unavailable {
				if device.Confirmed && room > 0 {
					s.add(1, device.Resource, device.ID)
					room--
				}
			}
		},
		count: func(container *snapshot.Container) (count int) {
			for _, device := range container.Unavailable {
				count += int(oneIf(device.Confirmed))
			}
			return count
		},
	}}
}

func deviceFamilies(maxIDs int, excluded func(name string) bool) []family {
	perID := perIDFamilies()
	families := []family{{
		name: "container_devices", labels: containerLabels("resource"),
		help: "Distinct devices of a device plugin that a container holds.",
		ofPods: perContainer(func(container *snapshot.Container, s *series) {
			for _, group := range container.Holding.Devices {
				s.add(float64(len(group.Devices)), group.Resource)
			}
		}),
	}, {
		name: "series_dropped",
		help: "Per-device series that --metrics.max-device-ids leaves out.",
		collect: func(snap *snapshot.Snapshot, s *series) {
			dropped := droppedFromInventory(snap.State, maxIDs, excluded)
			for _, family := range perID {
				if excluded(prefix + family.name) {
					continue
				}
				for i := range snap.Pods {
					for j := range snap.Pods[i].Containers {
						dropped += max(family.count(&snap.Pods[i].Containers[j])-maxIDs, 0)
					}
				}
			}
			s.add(float64(dropped))
		},
	}}
	for _, capped := range perID {
		families = append(families, family{
			name: capped.name, help: capped.help, labels: capped.labels,
			ofPods: perContainer(func(container *snapshot.Container, s *series) { capped.collect(container, maxIDs, s) }),
		})
	}
	return families
}

func firstOf[T any](items []T, most int) []T { return items[:min(len(items), most)] }
