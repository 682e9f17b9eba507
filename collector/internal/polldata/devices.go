package polldata

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Slices has the node's ResourceSlices by name.
type Slices struct{ ByName map[string]*Slice }

// Slice is what is kept of a ResourceSlice.
type Slice struct {
	Name, Driver, Pool string
	// Generation is its pool's, and SlicesInPool how many that generation has.
	Generation, SlicesInPool int64
	Devices                  []SliceDevice
	Counters                 Counters
}

// SliceDevice is a published device, with what it takes of the counters that it shares with others.
type SliceDevice struct {
	snapshot.PublishedDevice
	Consumes Counters
}

// Counters has amounts by counter set and name.
type Counters map[string]map[string]int64

// Locations is sorted.
type Locations struct{ Devices []snapshot.DeviceLocation }

// AdminAccess has the devices that claims have for admin access.
type AdminAccess struct{ Devices map[ClaimedDevice]bool }

// ClaimName identifies a resource claim.
type ClaimName struct{ Namespace, Name string }

// DRAName identifies a DRA device.
type DRAName struct{ Driver, Pool, Device string }

// NameOf returns a held device's name, which has no Device on an old kubelet.
func NameOf(device snapshot.DRADevice) DRAName {
	return DRAName{device.Driver, device.Pool, device.Device}
}

// ClaimedDevice is one device of one claim.
type ClaimedDevice struct {
	ClaimName
	DRAName
}

// HeldClaim is a DRA device with a container that holds it.
type HeldClaim struct {
	snapshot.DRADevice
	Pod       *snapshot.Pod
	Container *snapshot.Container
}

// HasDevice reports whether some devices, sorted by ID, include one.
func HasDevice(devices []snapshot.Device, wanted snapshot.Device) bool {
	_, found := slices.BinarySearchFunc(devices, wanted, snapshot.Device.Compare)
	return found
}
