package join

import (
	"cmp"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// physicalDevices tells which names are one device. Its key is a UUID, else a PCI address. An ID such as "0" has no key,
// since another resource's "0" is another device.
type physicalDevices struct {
	state *snapshot.State
	// published has each UUID and PCI address of a whole DRA device, with its key.
	published map[string]string
	// ofDRA has the key of each published device or, for a partition, of its parent.
	ofDRA map[polldata.DRAName]string
	// uses has the holdings of each key.
	uses map[string][]polldata.DeviceUse
}

func newPhysicalDevices(joined *polldata.Joined) *physicalDevices {
	state := joined.State
	p := &physicalDevices{state: state, published: map[string]string{}, ofDRA: map[polldata.DRAName]string{}, uses: map[string][]polldata.DeviceUse{}}
	for _, pool := range state.DRAPools {
		p.addPool(&pool, true)
	}
	for _, pool := range state.DRAPools {
		p.addPool(&pool, false)
	}
	for pod, container := range snapshot.EachContainer(state.Pods) {
		p.addHeld(pod, container)
	}
	for name, holders := range joined.Claims {
		for _, holder := range holders {
			if key := p.ofDRA[name]; key != "" && !holder.MayBeForAdmin {
				device := state.Published(holder.DRADevice)
				isWhole := !device.Partition && !device.Shareable && holder.ShareID == ""
				p.uses[key] = append(p.uses[key], polldata.DeviceUse{Resource: name.Driver, Name: draName(name), IsWhole: isWhole, Pod: holder.Pod})
			}
		}
	}
	return p
}

func draName(name polldata.DRAName) string { return name.Pool + "/" + name.Device }

// addPool takes the devices that have a UUID, or else the others, whose PCI addresses can then lead to one.
func (p *physicalDevices) addPool(pool *snapshot.DRAPool, withUUID bool) {
	// The ports of one card can have one address. Nothing then says which of them another name means.
	devices := slices.Concat(pool.Devices, pool.Outdated)
	atAddress := map[string]int{}
	for _, device := range devices {
		atAddress[snapshot.PCIKey(device.PCIAddress)] += int(oneIf(!device.Partition))
	}
	for _, device := range devices {
		uuid := cmp.Or(device.ParentUUID, device.UUID)
		address := snapshot.PCIKey(device.PCIAddress)
		if snapshot.MayBeIOMMUGroup(uuid) { // a plain number is no UUID, whatever a driver calls it
			uuid = ""
		}
		if (uuid != "") != withUUID {
			continue
		}
		if atAddress[address] > 1 {
			address = ""
		}
		key := cmp.Or(uuid, p.published[address], address)
		p.ofDRA[polldata.DRAName{Driver: pool.Driver, Pool: pool.Name, Device: device.Name}] = key
		for _, name := range [...]string{uuid, address} {
			if name != "" && !device.Partition {
				p.published[name] = key
			}
		}
	}
}

// keyOf returns the key of a plugin's device, given its parent's ID.
func (p *physicalDevices) keyOf(resource, parent string) string {
	if snapshot.IsGPU(parent) || snapshot.IsMIG(parent) {
		return parent
	}
	if address := snapshot.PCIKey(p.state.Locate(resource, snapshot.Device{ID: parent}).PCIAddress); address != "" {
		return cmp.Or(p.published[address], address)
	}
	return p.published[parent]
}

// keyOfShare falls back on the share's own name, for a device with no key.
func (p *physicalDevices) keyOfShare(share snapshot.DeviceShare) string {
	key := p.published[share.ParentID]
	if snapshot.IsDevice(share.Resource) {
		key = p.keyOf(share.Resource, share.ParentID)
	} else if at := strings.LastIndexByte(share.ParentID, '/'); at >= 0 {
		key = p.ofDRA[polldata.DRAName{Driver: share.Resource, Pool: share.ParentID[:at], Device: share.ParentID[at+1:]}]
	}
	if key == "" {
		return share.Resource + " " + share.ParentID
	}
	return key
}

func (p *physicalDevices) addHeld(pod *snapshot.Pod, container *snapshot.Container) {
	for _, group := range container.Holding.Devices {
		var last string
		for i, device := range group.Devices {
			// The slices of a device are neighbours, and the first says all.
			if parent := container.ParentOf(group, i); parent != last {
				_, form := device.Parent(group.Resource)
				if key := p.keyOf(group.Resource, parent); key != "" {
					p.uses[key] = append(p.uses[key], polldata.DeviceUse{Resource: group.Resource, IsWhole: form == snapshot.WholeDevice, Pod: pod})
				}
				last = parent
			}
		}
	}
}

// isHeldElsewhere reports whether another name's holder rules a device out. Two parts of one can both be had.
func (p *physicalDevices) isHeldElsewhere(key string, own polldata.DeviceUse) bool {
	return slices.ContainsFunc(p.uses[key], func(use polldata.DeviceUse) bool { return !use.HasNameOf(own) && (use.IsWhole || own.IsWhole) })
}

// markPoolHeldElsewhere finds the DRA devices that look idle only because their holder has them under another name.
func (p *physicalDevices) markPoolHeldElsewhere(pool *snapshot.DRAPool) {
	for i := range pool.Devices {
		device := &pool.Devices[i]
		name := polldata.DRAName{Driver: pool.Driver, Pool: pool.Name, Device: device.Name}
		device.HeldElsewhere = p.isHeldElsewhere(p.ofDRA[name], polldata.DeviceUse{Resource: pool.Driver, Name: draName(name), IsWhole: !device.Partition})
	}
}

// markOffersHeldElsewhere does the same for the plugins' devices, given those that stand for a resliced one.
func (p *physicalDevices) markOffersHeldElsewhere(held map[string]polldata.HeldDevices, successors map[deviceName]bool) {
	if len(p.uses) == 0 && len(successors) == 0 {
		return
	}
	for _, group := range p.state.Allocatable.Devices {
		var lastParent string
		var isParentTaken bool
		var taken []snapshot.Device
		for _, device := range group.Devices {
			if parent, form := device.Parent(group.Resource); parent != lastParent {
				lastParent = parent
				isParentTaken = p.isHeldElsewhere(p.keyOf(group.Resource, parent), polldata.DeviceUse{Resource: group.Resource, IsWhole: form == snapshot.WholeDevice})
			}
			if (isParentTaken || successors[deviceName{group.Resource, device.ID}]) && !held[group.Resource].Has(device.ID) {
				taken = append(taken, device)
			}
		}
		if taken != nil {
			p.state.HeldElsewhere = append(p.state.HeldElsewhere, snapshot.DeviceGroup{Resource: group.Resource, Devices: taken})
		}
	}
}
