package polldata

import (
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestOfferedAs(t *testing.T) {
	const own, other = "nvidia.com/gpu", "nvidia.com/gpu.shared"
	for name, test := range map[string]struct{ held, resource, offered, want string }{
		"it is still offered":           {"GPU-a", own, "GPU-a GPU-a::0", ""},
		"it has gone":                   {"GPU-a", own, "GPU-ab GPU-ab::0", ""},
		"replicas":                      {"GPU-a", own, "GPU-a::0 GPU-a::1 GPU-b::0", "GPU-a::0 GPU-a::1"},
		"replicas under another name":   {"GPU-a", other, "GPU-a::0", "GPU-a::0"},
		"no replicas any more":          {"GPU-a::1", own, "GPU-a GPU-b", "GPU-a"},
		"only its siblings are left":    {"GPU-a::1", own, "GPU-a::0 GPU-a::10", ""},
		"whole under another name":      {"GPU-a", other, "GPU-a", ""},
		"replicas of a MIG slice":       {"MIG-a", own, "MIG-a::0", "MIG-a::0"},
		"replicas of an index":          {"1", own, "10::0 1::0", "1::0"},
		"another resource's index":      {"1", other, "1::0", ""},
		"GKE shares a partition":        {"nvidia0/gi1", own, "nvidia0/gi1/vgpu0 nvidia0/gi12/vgpu0 nvidia0/gi2/vgpu0", "nvidia0/gi1/vgpu0"},
		"GKE stops sharing a partition": {"nvidia0/gi12/vgpu0", own, "nvidia0/gi1 nvidia0/gi12", "nvidia0/gi12"},
	} {
		offered := snapshot.DeviceGroup{Resource: test.resource}
		for id := range strings.FieldsSeq(test.offered) {
			offered.Devices = append(offered.Devices, snapshot.Device{ID: id})
		}
		var got []string
		for _, group := range OfferedAs(&snapshot.Holding{Devices: []snapshot.DeviceGroup{offered}}, own, snapshot.Device{ID: test.held}) {
			for _, device := range group.Devices {
				got = append(got, device.ID)
			}
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
