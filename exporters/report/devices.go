package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/text"
	"github.com/podresources/podresources-exporter/internal/words"
)

const (
	MaxListedDevices    = 256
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

type DeviceEntry struct {
	ID, NUMA string
	// Details has whatever is known of its product, UUID and address.
	Details string
	// Fault is "unavailable", "unhealthy", "lost" or empty.
	Fault string
	// Idle is what to say of a device with no holder.
	Idle    string
	holders []string
}

// Holders is for the page too.
func (e *DeviceEntry) Holders() string {
	return words.FirstOf(e.holders, maxHoldersOfOne, words.Itself)
}

// entry returns one that is in no list for a new device once the list is full.
func (l *DeviceList) entry(id string) *DeviceEntry {
	e, found := l.entries[id]
	if !found {
		e = &DeviceEntry{ID: words.Clip(id, words.MaxNameRunes)}
		if len(l.entries) < MaxListedDevices {
			l.entries[id] = e
		} else {
			l.Partial = true
		}
	}
	return e
}

func (e *DeviceEntry) describe(numa snapshot.IDSet, details ...string) *DeviceEntry {
	if !numa.IsEmpty() {
		e.NUMA = NodeName(numa)
	}
	e.Details = strings.Join(slices.DeleteFunc(details, func(detail string) bool { return detail == "" || detail == e.ID }), ", ")
	return e
}

// Entries sorts shorter IDs first, so that "vf-2" comes before "vf-10".
func (l *DeviceList) Entries() []*DeviceEntry {
	return slices.SortedFunc(maps.Values(l.entries), func(a, b *DeviceEntry) int {
		return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
}

// deviceLists gathers the lists of one snapshot.
type deviceLists struct {
	snap   *snapshot.Snapshot
	byName map[string]*DeviceList
}

func (d deviceLists) list(name string) *DeviceList {
	if d.byName[name] == nil {
		d.byName[name] = &DeviceList{Name: words.Clip(name, words.MaxNameRunes), entries: map[string]*DeviceEntry{}}
	}
	return d.byName[name]
}

func (d deviceLists) ofDriver(driver string) *DeviceList {
	return d.list(cmp.Or(driver, "Claims") + " (DRA)")
}

// each calls visit for the devices of a group that find room.
func (d deviceLists) each(group snapshot.DeviceGroup, visit func(*DeviceEntry)) {
	list := d.list(group.Resource)
	list.Partial = list.Partial || group.Omitted > 0
	for _, device := range group.Devices {
		if !list.Partial || len(list.entries) < MaxListedDevices || list.entries[device.ID] != nil {
			location := d.snap.Locate(group.Resource, device)
			visit(list.entry(device.ID).describe(location.NUMA, location.PCIAddress))
		}
	}
}

// DeviceListsOf enters faulty devices first, then held ones. So an idle device finds room only if every held one did.
func DeviceListsOf(snap *snapshot.Snapshot, holders []*Holder) []*DeviceList {
	d := deviceLists{snap, map[string]*DeviceList{}}
	for _, group := range snap.LostDevices {
		d.each(group, func(e *DeviceEntry) { e.Fault = "lost" })
	}
	for _, h := range holders {
		d.addFaults(&h.container)
	}
	for _, h := range holders {
		d.addHeld(h)
	}
	for i := 0; snap.Allocatable != nil && i < len(snap.Allocatable.Devices); i++ {
		group := snap.Allocatable.Devices[i]
		idle := IdleText(snap, group.Resource)
		d.each(group, func(e *DeviceEntry) { e.Idle = idle })
	}
	for _, pool := range snap.DRAPools {
		for _, device := range pool.Devices {
			e := d.ofDriver(pool.Driver).entry(pool.Name+"/"+device.Name).describe(device.NUMA, device.Product, device.UUID, device.PCIAddress)
			e.Idle = publishedIdleText(&pool, &device)
		}
	}
	return slices.SortedFunc(maps.Values(d.byName), func(a, b *DeviceList) int { return cmp.Compare(a.Name, b.Name) })
}

func (d deviceLists) addFaults(container *snapshot.Container) {
	for _, device := range container.Unavailable {
		d.list(device.Resource).entry(device.ID).Fault = "unavailable"
	}
	for _, device := range container.Unhealthy {
		if container.Holding.DevicesOf(device.Resource) != nil {
			d.list(device.Resource).entry(device.ID).Fault = "unhealthy"
		}
		// The status names a DRA device by its CDI name, which usually ends in its own.
		for _, held := range container.Holding.DRA {
			isNamed := strings.HasSuffix(device.ID, held.Device) || len(container.Holding.DRA) == 1
			if snapshot.IsClaim(device.Resource) && held.Device != "" && isNamed {
				d.ofDriver(held.Driver).entry(held.Pool + "/" + held.Device).Fault = "unhealthy"
			}
		}
	}
}

func (d deviceLists) addHeld(h *Holder) {
	for _, group := range h.holding.Devices {
		d.each(group, func(e *DeviceEntry) { e.holders = append(e.holders, h.Name()) })
	}
	for _, device := range h.holding.DRA {
		id, name := draName(device), h.Name()
		if device.Device != "" {
			id = device.Pool + "/" + device.Device
		}
		if device.AdminAccess {
			name += " (admin access)"
		}
		if e := d.ofDriver(device.Driver).entry(id); !slices.Contains(e.holders, name) {
			e.holders = append(e.holders, name)
		}
	}
}

const (
	FreeText          = "free"
	unknownHolderText = "holder unknown"
)

// IdleText does not call a device free while a holder could be hidden, as an init container is.
func IdleText(snap *snapshot.Snapshot, resourceName string) string {
	isKept := func(kept snapshot.KeptResource) bool { return kept.Resource == resourceName }
	if !knowsHolders(snap) || slices.ContainsFunc(snap.Pods, func(pod snapshot.Pod) bool { return slices.ContainsFunc(pod.KeptByInit, isKept) }) ||
		slices.ContainsFunc(snap.NUMA, func(account snapshot.NUMAAccount) bool {
			return account.Resource == resourceName && account.Free == nil
		}) {
		return unknownHolderText
	}
	return FreeText
}

func publishedIdleText(pool *snapshot.DRAPool, device *snapshot.PublishedDevice) string {
	switch {
	case device.Free:
		return FreeText
	case pool.Held == nil:
		return unknownHolderText
	case pool.Free == nil:
		return "may overlap a held one"
	default:
		return "not free"
	}
}

func devicesTable(lists []*DeviceList) *text.Table {
	t := text.NewTable("Resource", "Device", "NUMA", "Held by", "Fault", "Details")
	for _, list := range lists {
		var rows [][]text.Cell
		entries := list.Entries()
		slices.SortStableFunc(entries, func(a, b *DeviceEntry) int { return cmp.Compare(b.Fault, a.Fault) })
		for _, e := range entries[:min(len(entries), maxRowsOfDeviceList)] {
			held := text.Plain(e.Holders())
			if held.Text == "" {
				held = text.Faint(e.Idle)
			}
			rows = append(rows, []text.Cell{text.Plain(e.ID), text.Plain(strings.TrimPrefix(e.NUMA, "NUMA ")), held, text.Bad(e.Fault), text.Faint(e.Details)})
		}
		if list.Partial || len(entries) > len(rows) {
			rows = append(rows, []text.Cell{text.Faint("and more")})
		}
		t.AddGroup([]text.Cell{text.Plain(list.Name)}, rows)
	}
	return t
}
