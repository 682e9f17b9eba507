package inventory

import (
	"maps"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// offers remembers the devices that the kubelet has offered since the exporter started.
type offers struct {
	last    *snapshot.Holding
	missing snapshot.Holding
	// most is the largest number of devices that each resource has had at once.
	most map[string]int
}

// update takes a fresh answer, and returns the devices that were offered before and are not in it.
func (o *offers) update(offered *snapshot.Holding) snapshot.Holding {
	if offered == nil || offered == o.last {
		return o.missing
	}
	var before snapshot.Holding
	if o.last != nil {
		before.Devices = o.last.Devices
	}
	gone := without(before, *offered)
	gained := without(without(snapshot.Holding{Devices: offered.Devices}, before), o.missing)
	known := slices.Concat(without(o.missing, *offered).Devices, gone.Devices)
	o.last, o.missing = offered, snapshot.Holding{}
	for _, group := range offered.Devices {
		o.most[group.Resource] = max(o.most[group.Resource], len(group.Devices))
	}
	if len(known) == 0 {
		return o.missing
	}
	resliced, byResource := parentsOf(gained), map[string][]snapshot.Device{}
	for _, group := range known {
		byResource[group.Resource] = append(byResource[group.Resource], group.Devices...)
	}
	for _, resource := range slices.Sorted(maps.Keys(byResource)) {
		// A GPU that is sliced anew comes back under other IDs, and so do all devices of a plugin that makes its IDs up.
		devices := slices.DeleteFunc(byResource[resource], func(device snapshot.Device) bool {
			parent := device.ParentID()
			wasSliced, found := resliced[parent]
			return found && (wasSliced || parent != device.ID || strings.HasPrefix(parent, "GPU-"))
		})
		if most := o.most[resource]; len(devices) > 0 && len(offered.DevicesOf(resource)) < most {
			devices = devices[max(len(devices)-most, 0):]
			slices.SortFunc(devices, snapshot.Device.Compare)
			o.missing.Devices = append(o.missing.Devices, snapshot.DeviceGroup{Resource: resource, Devices: devices})
		}
	}
	return o.missing
}

// parentsOf says of each physical device whether it comes in slices.
func parentsOf(holding snapshot.Holding) map[string]bool {
	parents := map[string]bool{}
	for _, group := range holding.Devices {
		for _, device := range group.Devices {
			parent := device.ParentID()
			parents[parent] = parent != device.ID
		}
	}
	return parents
}
