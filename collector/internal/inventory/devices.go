package inventory

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// resliceTime is how long cutting a GPU into other MIG slices may take, and how long the Node may count the old ones.
const resliceTime = 15 * time.Minute

// offers remembers the devices that the kubelet has offered, or that were held, since the exporter started.
type offers struct {
	last    *snapshot.Holding
	missing snapshot.Holding
	// most is the largest number of devices that each resource has had at once.
	most map[string]int
	// hasHeld is set once the devices that were held at the start are among the known ones.
	hasHeld bool
	// missingSince has the missing NVIDIA GPUs and MIG slices, and reslicedAt the resources that have lost some to others.
	missingSince, reslicedAt map[string]time.Time
}

// addHeld takes the first whole list. A device that is held and not offered in any form failed before the exporter started.
func (o *offers) addHeld(now time.Time, pods []polldata.LivePod) {
	var failed []snapshot.DeviceGroup
	for _, pod := range pods {
		for _, holder := range pod.Holders {
			for _, group := range devicesWithout(holder.Holding.Devices, *o.last) {
				group.Devices = filter(group.Devices, func(device snapshot.Device) bool { return polldata.OfferedAs(o.last, group.Resource, device) == nil })
				failed = append(failed, group)
			}
		}
	}
	known := byResource(slices.Concat(o.missing.Devices, failed))
	for resource, devices := range known {
		o.most[resource] = max(o.most[resource], len(o.last.DevicesOf(resource))+len(devices))
	}
	o.hasHeld = true
	o.setMissing(now, known)
}

// update takes a fresh answer, or nil.
func (o *offers) update(now time.Time, offered *snapshot.Holding) {
	maps.DeleteFunc(o.reslicedAt, func(_ string, at time.Time) bool { return now.Sub(at) >= resliceTime })
	if offered == nil || offered == o.last {
		return
	}
	gained := devicesWithout(devicesWithout(offered.Devices, *o.last), o.missing)
	known := byResource(devicesWithout(slices.Concat(o.missing.Devices, o.last.Devices), *offered))
	o.last = offered
	for _, group := range offered.Devices {
		o.most[group.Resource] = max(o.most[group.Resource], len(group.Devices))
	}
	if len(known) > 0 {
		hasReturned := o.hasReturnedAmong(now, gained)
		for resource, devices := range known {
			known[resource] = slices.DeleteFunc(devices, hasReturned)
			if len(known[resource]) < len(devices) {
				o.reslicedAt[resource] = now
			}
		}
	}
	o.setMissing(now, known)
}

// hasReturnedAmong returns a test of whether a missing device is among some new ones, as a GPU that is sliced anew is.
func (o *offers) hasReturnedAmong(now time.Time, gained []snapshot.DeviceGroup) func(snapshot.Device) bool {
	isSliced, hasNewMIG, hasNewGPU := map[string]bool{}, false, false
	for _, group := range gained {
		for _, device := range group.Devices {
			parent := device.ParentID()
			isSliced[parent] = parent != device.ID
			hasNewMIG = hasNewMIG || snapshot.IsMIG(parent)
			hasNewGPU = hasNewGPU || snapshot.IsGPU(parent)
		}
	}
	return func(device snapshot.Device) bool {
		parent := device.ParentID()
		if isNowSliced, found := isSliced[parent]; found {
			return isNowSliced || parent != device.ID || snapshot.IsGPU(parent)
		}
		// A MIG slice's ID does not name its GPU, so new slices stand for what has gone lately.
		wentLately := now.Sub(cmp.Or(o.missingSince[parent], now)) < resliceTime
		return wentLately && ((snapshot.IsMIG(parent) && (hasNewMIG || hasNewGPU)) || (snapshot.IsGPU(parent) && hasNewMIG))
	}
}

// setMissing leaves out a resource that has as many devices as ever, as one has whose plugin makes its IDs up.
func (o *offers) setMissing(now time.Time, known map[string][]snapshot.Device) {
	before := o.missingSince
	o.missing = snapshot.Holding{}
	o.missingSince = map[string]time.Time{}
	for _, resource := range slices.Sorted(maps.Keys(known)) {
		devices, most := known[resource], o.most[resource]
		if len(devices) == 0 || len(o.last.DevicesOf(resource)) >= most {
			continue
		}
		devices = devices[max(len(devices)-most, 0):]
		slices.SortFunc(devices, snapshot.Device.Compare)
		o.missing.Devices = append(o.missing.Devices, snapshot.DeviceGroup{Resource: resource, Devices: devices})
		for _, device := range devices {
			if parent := device.ParentID(); snapshot.IsMIG(parent) || snapshot.IsGPU(parent) {
				o.missingSince[parent] = cmp.Or(before[parent], now)
			}
		}
	}
}

// byResource keeps the order, and each device once.
func byResource(groups []snapshot.DeviceGroup) map[string][]snapshot.Device {
	devices, seen := map[string][]snapshot.Device{}, map[[2]string]bool{}
	for _, group := range groups {
		for _, device := range group.Devices {
			if key := [2]string{group.Resource, device.ID}; !seen[key] {
				devices[group.Resource] = append(devices[group.Resource], device)
				seen[key] = true
			}
		}
	}
	return devices
}

// forgetOnRequest forgets the missing devices when the Node's annotation gets a new value. The first value that is ever
// read asks for nothing, since it may be old. A request waits until the kubelet says what it offers now.
func (k *Keeper) forgetOnRequest(in *polldata.Inputs) {
	if !in.Node.Fresh {
		return
	}
	value := in.Node.Value.ForgetLostDevices
	if k.forgetValue != nil && value != "" && value != *k.forgetValue {
		if !in.Allocatable.Fresh {
			return
		}
		k.offers.forgetMissing()
	}
	k.forgetValue = &value
}

func (o *offers) forgetMissing() {
	o.missing = snapshot.Holding{}
	o.missingSince = nil
	clear(o.most)
	for _, group := range o.last.Devices {
		o.most[group.Resource] = len(group.Devices)
	}
}
