package records

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Devices is the device plugins' devices that the node has had.
type Devices struct {
	Resources []DeviceResource `json:"resources,omitzero"`
	// ForgetValue is the last value of the annotation that makes the exporter forget lost devices. It is empty if the
	// Node had none, and nil if the Node was never read.
	ForgetValue *string `json:"forgetValue,omitzero"`
}

// DeviceResource is the devices of one resource.
type DeviceResource struct {
	Resource string `json:"resource"`
	// Most is the largest number of devices that it has had at once.
	Most int `json:"most"`
	// Offered is left out for a resource with too many IDs to store.
	Offered []Device `json:"offered,omitzero"`
	Missing []Device `json:"missing,omitzero"`
	// ReslicedAt is when some of its devices last came back as others.
	ReslicedAt time.Time `json:"reslicedAt,omitzero"`
}

// Device is one device.
type Device struct {
	ID   string         `json:"id"`
	NUMA snapshot.IDSet `json:"numaNodes,omitzero"`
	// MissingSince is set for a missing GPU or MIG slice.
	MissingSince time.Time `json:"missingSince,omitzero"`
}
