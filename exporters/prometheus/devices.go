package prometheus

import "github.com/podresources/podresources-exporter/collector/snapshot"

// perIDFamily has a series for each device of a container, up to a cap.
type perIDFamily struct {
	name, help string
	labels     []string
	// each calls add with one series after another, until that returns false.
	each  func(container *snapshot.Container, add func(float64, ...string) bool)
	count func(*snapshot.Container) int
}

func perIDFamilies() []perIDFamily {
	return []perIDFamily{{
		name: "container_device_info", labels: containerLabels("resource", "device_id", "parent_id", "numa_node"),
		help: "A device plugin's device that a container holds.",
		each: func(container *snapshot.Container, add func(float64, ...string) bool) {
			for _, group := range container.Holding.Devices {
				for i, device := range group.Devices {
					if !add(1, group.Resource, device.ID, container.ParentOf(group, i), device.NUMA.String()) {
						return
					}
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
		each: func(container *snapshot.Container, add func(float64, ...string) bool) {
			for _, device := range container.Holding.DRA {
				if !add(1, device.Claim, device.Driver, device.Pool, device.Device, device.ShareID, device.CDIDevice) {
					return
				}
			}
		},
		count: func(container *snapshot.Container) int { return len(container.Holding.DRA) },
	}, {
		name: "container_device_share", labels: containerLabels("resource", "parent_id"),
		help: "A container's fraction of a physical device.",
		each: func(container *snapshot.Container, add func(float64, ...string) bool) {
			for _, share := range container.Shares {
				if !add(share.Share, share.Resource, share.ParentID) {
					return
				}
			}
		},
		count: func(container *snapshot.Container) int { return len(container.Shares) },
	}, {
		name: "container_device_unavailable", labels: containerLabels("resource", "device_id"),
		help: "A held device that has not been allocatable for a minute.",
		each: func(container *snapshot.Container, add func(float64, ...string) bool) {
			for _, device := range container.Unavailable {
				if device.Confirmed && !add(1, device.Resource, device.ID) {
					return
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
			ofPods: perContainer(func(container *snapshot.Container, s *series) {
				room := maxIDs
				capped.each(container, func(value float64, labels ...string) bool {
					if room--; room >= 0 {
						s.add(value, labels...)
					}
					return room > 0
				})
			}),
		})
	}
	return families
}
