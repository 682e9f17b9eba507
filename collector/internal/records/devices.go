package records

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Devices is the device plugins' devices that the node has had.
type Devices struct {
	Resources []DeviceResource `json:"resources,omitzero"`
	// MissingSince has the missing NVIDIA GPUs and MIG slices, which may yet come back sliced anew.
	MissingSince map[string]time.Time `json:"missingSince,omitempty"`
	// ForgetValue is a digest of the last value of the annotation that makes the exporter forget lost devices. It is empty if the
	// Node had none, and nil if the Node was never read.
	ForgetValue *string `json:"forgetValue,omitzero"`
}

// DeviceResource is the devices of one resource.
type DeviceResource struct {
	Resource string `json:"resource"`
	// Most is the largest number of devices that it has had at once.
	Most int `json:"most"`
	// Offered is left out, and Missing is cut, where there are too many IDs to store.
	Offered []snapshot.Device `json:"offered,omitempty"`
	Missing []snapshot.Device `json:"missing,omitempty"`
	// ReslicedAt is when some of its devices last came back as others.
	ReslicedAt time.Time `json:"reslicedAt,omitzero"`
}
