package polldata

import (
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// OfferedAs returns the devices that stand for a held one whose plugin has cut it up or put it together since, as when
// time-slicing is turned on or off. It returns none for a device that is still offered, or that has really gone.
func OfferedAs(offered *snapshot.Holding, resource string, held snapshot.Device) (groups []snapshot.DeviceGroup) {
	if snapshot.HasDevice(offered.DevicesOf(resource), held) {
		return nil
	}
	parent := held.ParentID()
	isUnique := snapshot.IsGPU(parent) || snapshot.IsMIG(parent)
	for _, group := range offered.Devices {
		// NVIDIA's plugin can give its replicas a resource of their own. Another resource's "0" is another device.
		if group.Resource != resource && !isUnique {
			continue
		}
		same := slices.Concat(wholesOf(held, group.Devices), slicesOf(held, group.Devices))
		if same != nil {
			groups = append(groups, snapshot.DeviceGroup{Resource: group.Resource, Devices: same})
		}
	}
	return groups
}

// slicesOf returns the parts of a device that are among some, which are sorted by ID.
func slicesOf(whole snapshot.Device, among []snapshot.Device) (found []snapshot.Device) {
	first, _ := slices.BinarySearchFunc(among, whole, snapshot.Device.Compare)
	for _, device := range among[first:] {
		if !strings.HasPrefix(device.ID, whole.ID) {
			break
		}
		if isSliceOf(device, whole) {
			found = append(found, device)
		}
	}
	return found
}

// wholesOf returns those of which a device is a part.
func wholesOf(slice snapshot.Device, among []snapshot.Device) (found []snapshot.Device) {
	for end := len(slice.ParentID()); end < len(slice.ID); end++ {
		at, isAmong := slices.BinarySearchFunc(among, snapshot.Device{ID: slice.ID[:end]}, snapshot.Device.Compare)
		if isAmong && isSliceOf(slice, among[at]) {
			found = append(found, among[at])
		}
	}
	return found
}

// isSliceOf holds for nvidia0/gi1/vgpu2 and nvidia0/gi1, and not for nvidia0/gi12 and nvidia0/gi1.
func isSliceOf(slice, whole snapshot.Device) bool {
	suffix, found := strings.CutPrefix(slice.ID, whole.ID)
	return found && suffix != "" && (suffix[0] < '0' || suffix[0] > '9') && slice.ParentID() == whole.ParentID()
}
