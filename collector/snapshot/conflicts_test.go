package snapshot_test

import (
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestADeviceInConflictIsFoundUnderEachOfItsNames(t *testing.T) {
	pod := snapshot.PodRef{Namespace: "ml", Name: "a"}
	container := &snapshot.Container{Holding: snapshot.Holding{
		Devices: []snapshot.DeviceGroup{
			{Resource: "example.com/gpu", Devices: []snapshot.Device{{ID: "0"}, {ID: "GPU-a"}}},
			{Resource: "example.com/nic", Devices: []snapshot.Device{{ID: "0"}, {ID: "0000:3b:00.0"}, {ID: "0000:3b:00.1"}}},
		},
		DRA: []snapshot.DRADevice{{Driver: "dra.example.com", Pool: "p", Device: "claimed"}},
	}}
	pools := []snapshot.DRAPool{{Driver: "dra.example.com", Name: "p", Devices: []snapshot.PublishedDevice{
		{Name: "claimed", UUID: "GPU-b"}, {Name: "other", UUID: "card-1", PCIAddress: "00000000:3B:00.1"},
	}}}
	for _, test := range []struct {
		name, resource, id string
		holder             snapshot.PodRef
		want               string
	}{
		{"one resource's ID", "example.com/nic", "0", pod, "example.com/nic 0"},
		{"other pods' conflict", "example.com/nic", "0", snapshot.PodRef{Name: "b"}, ""},
		{"a CPU", "cpu", "0", pod, ""},
		{"a claim", "dra.example.com", "p/claimed", pod, "dra.example.com claimed"},
		{"a plugin's UUID", "dra.example.com", "GPU-a", pod, "example.com/gpu GPU-a"},
		{"a claim's UUID", "a.example.com/gpu", "GPU-b", pod, "dra.example.com claimed"},
		{"an address", "a.example.com/vf", "0000:3b:00.0", pod, "example.com/nic 0000:3b:00.0"},
		{"the UUID at an address", "dra.example.com", "card-1", pod, "example.com/nic 0000:3b:00.1"},
	} {
		state := &snapshot.State{DRAPools: pools}
		state.Conflicts = []snapshot.Conflict{{Resource: test.resource, IDs: []string{test.id}, Pods: []snapshot.PodRef{test.holder}}}
		var found []string
		for _, device := range state.DevicesInConflict(pod, container) {
			found = append(found, device.Resource, device.ID)
		}
		if got := strings.Join(found, " "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
