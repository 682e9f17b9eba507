package snapshot

import (
	"slices"
	"strings"
)

// DevicesInConflict returns those of a container's devices that another pod holds too, under any name.
func (s *State) DevicesInConflict(pod PodRef, c *Container) (devices []FaultyDevice) {
	for _, conflict := range s.Conflicts {
		if !slices.Contains(conflict.Pods, pod) {
			continue
		}
		isListed := make(map[string]bool, len(conflict.IDs))
		for _, id := range conflict.IDs {
			isListed[id] = true
		}
		for _, group := range c.Holding.Devices {
			for _, device := range group.Devices {
				// An ID such as "0" names another device in another resource.
				isSameName := group.Resource == conflict.Resource || IsGPU(device.ID) || IsMIG(device.ID)
				if (isSameName && isListed[device.ID]) || s.isListedAt(s.Locate(group.Resource, device).PCIAddress, isListed) {
					devices = append(devices, FaultyDevice{Resource: group.Resource, ID: device.ID, Fault: FaultConflict})
				}
			}
		}
		for _, held := range c.Holding.DRA {
			isInConflict := held.Driver == conflict.Resource && isListed[held.Pool+"/"+held.Device]
			if published := s.Published(held); published != nil {
				isInConflict = isInConflict || isListed[published.UUID] || s.isListedAt(published.PCIAddress, isListed)
			}
			if isInConflict {
				devices = append(devices, FaultyDevice{Resource: held.Driver, Pool: held.Pool, ID: held.Device, Fault: FaultConflict})
			}
		}
	}
	return devices
}

// isListedAt looks for the device at a PCI address. A conflict across names lists its UUID if a driver gives one.
func (s *State) isListedAt(address string, isListed map[string]bool) bool {
	key := PCIKey(address)
	if key == "" {
		return false
	}
	for _, pool := range s.DRAPools {
		for i := range pool.Devices {
			if device := &pool.Devices[i]; isListed[device.UUID] && PCIKey(device.PCIAddress) == key {
				return true
			}
		}
	}
	return isListed[key]
}

// PCIKey spells an address one way, or is empty for what is none. NVIDIA's tools write capitals and a domain of eight digits.
func PCIKey(address string) string {
	if short := strings.TrimPrefix(address, "0000"); IsPCIAddress(short) {
		address = short
	}
	if !IsPCIAddress(address) {
		return ""
	}
	return strings.ToLower(address)
}
