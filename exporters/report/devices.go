package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

const (
	maxTilesOnShelf = 256
	maxHoldersOfOne = 4
)

// shelf is the page's list of one resource's devices, or one DRA driver's.
type shelf struct {
	Name string
	// Partial is set when there are more devices than tiles.
	Partial bool
	tiles   map[string]*tile
}

type tile struct {
	ID, NUMA    string
	Unavailable bool
	// Idle is what to say of a device with no holder.
	Idle    string
	holders []string
}

// Holders is for the page.
func (t *tile) Holders() string { return words.FirstOf(t.holders, maxHoldersOfOne, words.Itself) }

// tile returns nil for a new device once the shelf is full.
func (s *shelf) tile(id string) *tile {
	t, found := s.tiles[id]
	if !found {
		if len(s.tiles) == maxTilesOnShelf {
			s.Partial = true
			return nil
		}
		t = &tile{ID: words.Clip(id, words.MaxNameRunes)}
		s.tiles[id] = t
	}
	return t
}

func (s *shelf) place(device snapshot.Device) *tile {
	t := s.tile(device.ID)
	if t != nil && !device.NUMA.IsEmpty() {
		t.NUMA = nodeName(device.NUMA)
	}
	return t
}

// Tiles sorts shorter IDs first, so that "vf-2" comes before "vf-10".
func (s *shelf) Tiles() []*tile {
	return slices.SortedFunc(maps.Values(s.tiles), func(a, b *tile) int {
		return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
}

// shelvesOf places unavailable devices first, then held ones. So an idle device finds room only if every held one did.
func shelvesOf(snap *snapshot.Snapshot, holders []*holder) []*shelf {
	shelves := map[string]*shelf{}
	shelfFor := func(name string) *shelf {
		if shelves[name] == nil {
			shelves[name] = &shelf{Name: words.Clip(name, words.MaxNameRunes), tiles: map[string]*tile{}}
		}
		return shelves[name]
	}
	for _, h := range holders {
		for _, device := range h.unavailable {
			if t := shelfFor(device.Resource).tile(device.ID); t != nil {
				t.Unavailable = true
			}
		}
	}
	for _, h := range holders {
		placeHeld(h, shelfFor)
	}
	if snap.Allocatable != nil {
		for _, group := range snap.Allocatable.Devices {
			s, idle := shelfFor(group.Resource), idleText(snap, group.Resource)
			for _, device := range group.Devices {
				if t := s.place(device); t != nil {
					t.Idle = idle
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(shelves), func(a, b *shelf) int { return cmp.Compare(a.Name, b.Name) })
}

func placeHeld(h *holder, shelfFor func(name string) *shelf) {
	for _, group := range h.holding.Devices {
		s := shelfFor(group.Resource)
		for _, device := range group.Devices {
			if t := s.place(device); t != nil {
				t.holders = append(t.holders, h.Name())
			}
		}
	}
	for _, device := range h.holding.DRA {
		id := draName(device)
		if device.Device != "" {
			id = device.Pool + "/" + device.Device
		}
		if t := shelfFor(cmp.Or(device.Driver, "Claims") + " (DRA)").tile(id); t != nil && !slices.Contains(t.holders, h.Name()) {
			t.holders = append(t.holders, h.Name())
		}
	}
}

// idleText does not call a device free while a holder could be hidden, as a running init container is.
func idleText(snap *snapshot.Snapshot, resourceName string) string {
	if !knowsHolders(snap) || slices.ContainsFunc(snap.NUMA, func(account snapshot.NUMAAccount) bool {
		return account.Resource == resourceName && account.Free == nil
	}) {
		return "holder unknown"
	}
	return "free"
}
