package polldata

import (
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
	Counters                 CounterSets
	// PoolMaySpanNodes is set unless the pool has the node's name. Only the node's own slices are listed.
	PoolMaySpanNodes bool
}

// SliceDevice is one device of a slice. It is a Partition only where an attribute says that it is a part of another.
type SliceDevice struct {
	snapshot.PublishedDevice
	// Consumes is what it takes of the counters that it shares with others.
	Consumes CounterSets
}

// CounterSets has amounts by counter set and name.
type CounterSets map[string]map[string]int64

// Locations is sorted.
type Locations struct{ Devices []snapshot.DeviceLocation }

// AdminAccess has the devices that claims have for admin access.
type AdminAccess struct {
	Devices map[ClaimedDevice]bool
	// Answered has the claims that the API server has given, refused or not found. Nothing is known of any other.
	Answered map[ClaimName]bool
}

// IsUnknown reports whether a claim may yet turn out to be for admin access. With a nil AdminAccess, none is asked for.
func (a *AdminAccess) IsUnknown(claim ClaimName) bool { return a != nil && !a.Answered[claim] }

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
	// MayBeForAdmin is set until the API server has answered for the claim.
	MayBeForAdmin bool
}

// ClaimName identifies the holder's claim.
func (h HeldClaim) ClaimName() ClaimName { return ClaimName{h.Pod.Namespace, h.Claim} }

// DeviceUse is a pod's holding of a physical device, under one of its names.
type DeviceUse struct {
	// Resource is a plugin's or, with a Name of pool and device, a DRA driver.
	Resource, Name string
	IsWhole        bool
	Pod            *snapshot.Pod
}

// HasNameOf reports whether two uses have the device under the same name.
func (u DeviceUse) HasNameOf(other DeviceUse) bool {
	return u.Resource == other.Resource && u.Name == other.Name
}
