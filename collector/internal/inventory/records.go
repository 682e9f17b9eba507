package inventory

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// These bound the state file where a plugin makes an ID of each MiB of a GPU's memory.
const (
	maxStoredIDsOfResource = 4096
	maxStoredIDs           = 16384
)

// Records returns the devices that the node has had.
func (k *Keeper) Records() records.Devices {
	o := &k.offers
	saved := records.Devices{MissingSince: o.missingSince, ForgetValue: k.forgetValue}
	room := maxStoredIDs
	for _, resource := range slices.Sorted(maps.Keys(o.most)) {
		offered, missing := o.last.DevicesOf(resource), o.missing.DevicesOf(resource)
		record := records.DeviceResource{Resource: resource, Most: o.most[resource], ReslicedAt: o.reslicedAt[resource]}
		if len(offered)+len(missing) == 0 && record.ReslicedAt.IsZero() {
			continue
		}
		record.Missing = missing[:min(len(missing), maxStoredIDsOfResource, room)]
		room -= len(record.Missing)
		if len(offered) <= min(maxStoredIDsOfResource, room) {
			record.Offered = offered
			room -= len(offered)
		}
		saved.Resources = append(saved.Resources, record)
	}
	return saved
}

// Restore takes an earlier exporter's records, before the first Update. The kubelet's first answer is compared with them.
func (k *Keeper) Restore(saved records.Devices, savedAt time.Time) {
	o, now := &k.offers, k.ledger.started
	k.forgetValue = saved.ForgetValue
	resources := slices.SortedFunc(slices.Values(saved.Resources), func(a, b records.DeviceResource) int { return cmp.Compare(a.Resource, b.Resource) })
	for _, record := range resources {
		if _, isRepeated := o.most[record.Resource]; isRepeated {
			continue
		}
		o.most[record.Resource] = max(record.Most, len(record.Offered))
		o.last.Devices = appendGroup(o.last.Devices, record.Resource, record.Offered)
		o.missing.Devices = appendGroup(o.missing.Devices, record.Resource, record.Missing)
		if !record.ReslicedAt.IsZero() && record.ReslicedAt.Before(now) {
			o.reslicedAt[record.Resource] = record.ReslicedAt
		}
	}
	// New slices may have come at any time while no exporter ran, so that time does not count against them.
	o.missingSince = map[string]time.Time{}
	for id, since := range saved.MissingSince {
		o.missingSince[id] = now.Add(-max(savedAt.Sub(since), 0))
	}
}

func appendGroup(groups []snapshot.DeviceGroup, resource string, devices []snapshot.Device) []snapshot.DeviceGroup {
	if len(devices) == 0 {
		return groups
	}
	devices = slices.SortedFunc(slices.Values(devices), snapshot.Device.Compare)
	devices = slices.CompactFunc(devices, func(a, b snapshot.Device) bool { return a.ID == b.ID })
	return append(groups, snapshot.DeviceGroup{Resource: resource, Devices: devices})
}
