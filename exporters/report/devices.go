package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

const (
	maxListedDevices    = 256
	maxRowsOfDeviceList = 16
	maxHoldersOfOne     = 4
)

// DeviceList has one resource's devices, or one DRA driver's.
type DeviceList struct {
	Name string
	// Partial is set when there are more devices than entries.
	Partial bool
	entries map[string]*DeviceEntry
}

// DeviceEntry is one device.
type DeviceEntry struct {
	ID string
	// NUMA is empty where it is unknown.
	NUMA snapshot.IDSet
	// Details has whatever is known of its product, UUID and address.
	Details string
	Fault   snapshot.DeviceFault
	// Idle is what to say of a device with no holder.
	Idle    snapshot.Availability
	holders []string
}

// Holders names the first few containers that hold the device.
func (e *DeviceEntry) Holders() string {
	return words.FirstOf(e.holders, maxHoldersOfOne, words.Itself)
}

// HasFault reports whether some device of the list is at fault.
func (l *DeviceList) HasFault() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(l.entries)), func(e *DeviceEntry) bool { return e.Fault != "" })
}

// entry returns one that is in no list for a new device once the list is full.
func (l *DeviceList) entry(id string) *DeviceEntry {
	e, found := l.entries[id]
	if !found {
		e = &DeviceEntry{ID: words.Name(id)}
		if len(l.entries) < maxListedDevices {
			l.entries[id] = e
		} else {
			l.Partial = true
		}
	}
	return e
}

func (e *DeviceEntry) describe(numa snapshot.IDSet, details ...string) *DeviceEntry {
	if !numa.IsEmpty() {
		e.NUMA = numa
	}
	e.Details = strings.Join(slices.DeleteFunc(details, func(detail string) bool { return detail == "" || detail == e.ID }), ", ")
	return e
}

// Entries puts faulty devices first. Then it sorts shorter IDs first, so that "vf-2" comes before "vf-10".
func (l *DeviceList) Entries() []*DeviceEntry {
	return slices.SortedFunc(maps.Values(l.entries), func(a, b *DeviceEntry) int {
		return cmp.Or(cmp.Compare(b.Fault, a.Fault), cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
}

// deviceLists gathers the lists of one snapshot.
type deviceLists struct {
	snap   *snapshot.Snapshot
	byName map[string]*DeviceList
}

func (d deviceLists) list(name string) *DeviceList {
	if d.byName[name] == nil {
		d.byName[name] = &DeviceList{Name: words.Name(name), entries: map[string]*DeviceEntry{}}
	}
	return d.byName[name]
}

func (d deviceLists) ofDriver(driver string) *DeviceList {
	return d.list(cmp.Or(driver, "Claims") + " (DRA)")
}

// each calls visit for the devices of a group that find room, with the ID that the entry may have cut short.
func (d deviceLists) each(group snapshot.DeviceGroup, visit func(e *DeviceEntry, id string)) {
	list := d.list(group.Resource)
	list.Partial = list.Partial || group.Omitted > 0
	for _, device := range group.Devices {
		if !list.Partial || len(list.entries) < maxListedDevices || list.entries[device.ID] != nil {
			location := d.snap.Locate(group.Resource, device)
			visit(list.entry(device.ID).describe(location.NUMA, location.PCIAddress), device.ID)
		}
	}
}

// deviceListsOf enters faulty devices first, then held ones. So an idle device finds room only if every held one did.
func deviceListsOf(snap *snapshot.Snapshot, holders []*Holder) []*DeviceList {
	d := deviceLists{snap, map[string]*DeviceList{}}
	for _, group := range snap.LostDevices {
		d.addLost(group)
	}
	for _, h := range holders {
		d.addFaults(h)
	}
	d.addTainted()
	for _, h := range holders {
		d.addHeld(h)
	}
	for i := 0; snap.Allocatable != nil && i < len(snap.Allocatable.Devices); i++ {
		group := snap.Allocatable.Devices[i]
		idle := snap.AvailabilityOf(group.Resource)
		d.each(group, func(e *DeviceEntry, id string) {
			e.Idle = idle
			if snap.IsHeldElsewhere(group.Resource, id) {
				e.Idle = snapshot.HeldElsewhere
			}
		})
	}
	for _, pool := range snap.DRAPools {
		for _, device := range pool.Devices {
			e := d.ofDriver(pool.Driver).entry(pool.Name+"/"+device.Name).describe(device.NUMA, device.Product, device.UUID, device.PCIAddress)
			e.Idle = snap.AvailabilityIn(&pool, &device)
		}
	}
	return slices.SortedFunc(maps.Values(d.byName), func(a, b *DeviceList) int { return cmp.Compare(a.Name, b.Name) })
}

// addLost gives the devices that were lost before the exporter saw their IDs one entry together.
func (d deviceLists) addLost(group snapshot.DeviceGroup) {
	if group.Omitted > 0 {
		e := d.list(group.Resource).entry(words.Unknown)
		e.Fault = snapshot.FaultLost
		e.Details = words.Counted(group.Omitted, "device") + " of unknown ID"
	}
	group.Omitted = 0
	d.each(group, func(e *DeviceEntry, _ string) { e.Fault = snapshot.FaultLost })
}

func (d deviceLists) addTainted() {
	for _, pool := range d.snap.DRAPools {
		for _, device := range pool.Devices {
			if device.Taints != nil {
				e := d.ofDriver(pool.Driver).entry(pool.Name + "/" + device.Name)
				e.Fault = cmp.Or(e.Fault, snapshot.FaultTainted)
			}
		}
	}
}

func (d deviceLists) addFaults(h *Holder) {
	inConflict := d.snap.DevicesInConflict(h.Pod, h.container)
	for _, device := range slices.Concat(inConflict, h.container.FaultyDevices()) {
		var e *DeviceEntry
		switch {
		case device.ID == "":
			continue
		case device.Pool != "":
			e = d.ofDriver(device.Resource).entry(device.Pool + "/" + device.ID)
		default:
			e = d.list(device.Resource).entry(device.ID)
		}
		e.Fault = cmp.Or(e.Fault, device.Fault)
	}
}

func (d deviceLists) addHeld(h *Holder) {
	for _, group := range h.holding.Devices {
		d.each(group, func(e *DeviceEntry, id string) {
			e.holders = append(e.holders, h.Name())
			if d.snap.IsResliced(group.Resource, id) {
				e.Details = "now offered under other IDs"
			}
		})
	}
	for _, device := range h.holding.DRA {
		id := draName(device)
		name := h.Name()
		if device.Device != "" {
			id = device.Pool + "/" + device.Device
		}
		if device.AdminAccess {
			name += " (admin access)"
		}
		// A container can have one device through several claims.
		if e := d.ofDriver(device.Driver).entry(id); len(e.holders) == 0 || e.holders[len(e.holders)-1] != name {
			e.holders = append(e.holders, name)
		}
	}
}

func devicesTable(lists []*DeviceList) *text.Table {
	t := text.NewTable("Resource", "Device", "NUMA", "Held by", "Fault", "Details")
	for _, list := range lists {
		var rows [][]text.Cell
		entries := list.Entries()
		for _, e := range entries[:min(len(entries), maxRowsOfDeviceList)] {
			held := text.Plain(e.Holders())
			if held.Text == "" {
				held = text.Faint(string(e.Idle))
			}
			rows = append(rows, []text.Cell{text.Plain(e.ID), text.Plain(e.NUMA.String()), held, text.Bad(string(e.Fault)), text.Faint(e.Details)})
		}
		if list.Partial || len(entries) > len(rows) {
			rows = append(rows, []text.Cell{text.Faint("and more")})
		}
		t.AddGroup([]text.Cell{text.Plain(list.Name)}, rows)
	}
	return t
}
