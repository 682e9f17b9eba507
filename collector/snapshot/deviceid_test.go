package snapshot

import (
	"strings"
	"testing"
)

const gpu = "GPU-11111111-2222-3333-4444-555555555555"

func TestIDsAsPluginsWriteThem(t *testing.T) {
	for name, test := range map[string]struct {
		resource, id, parent string
		form                 DeviceForm
	}{
		"NVIDIA, a UUID that ends in digits": {"nvidia.com/gpu", gpu, gpu, WholeDevice},
		"NVIDIA, a replica":                  {"nvidia.com/gpu.shared", gpu + "::12", gpu, EqualSlice},
		"NVIDIA, an index":                   {"nvidia.com/gpu", "3", "3", WholeDevice},
		"NVIDIA, a replica of an index":      {"nvidia.com/gpu", "3::0", "3", EqualSlice},
		"NVIDIA, MIG":                        {"nvidia.com/mig-1g.5gb", "MIG" + gpu[3:], "MIG" + gpu[3:], UnsizedSlice},
		"NVIDIA, a replica of MIG":           {"nvidia.com/mig-1g.5gb", "MIG" + gpu[3:] + "::1", "MIG" + gpu[3:], UnsizedSlice},
		"NVIDIA, MIG by index":               {"nvidia.com/mig-1g.5gb", "0:1", "0", UnsizedSlice},
		"NVIDIA, MIG of an old driver":       {"nvidia.com/mig-1g.5gb", "MIG-" + gpu + "/7/0", gpu, UnsizedSlice},
		"GKE":                                {"nvidia.com/gpu", "nvidia0", "nvidia0", WholeDevice},
		"GKE, shared":                        {"nvidia.com/gpu", "nvidia0/vgpu1", "nvidia0", EqualSlice},
		"GKE, MIG":                           {"nvidia.com/gpu", "nvidia0/gi7", "nvidia0", EqualSlice},
		"GKE, shared MIG":                    {"nvidia.com/gpu", "nvidia0/gi7/vgpu1", "nvidia0", EqualSlice},
		"AMD":                                {"amd.com/gpu", "0000:19:00.0", "0000:19:00.0", WholeDevice},
		"AMD, a partition":                   {"amd.com/gpu", "amdgpu_xcp_3", "amdgpu_xcp_3", UnsizedSlice},
		"Intel":                              {"gpu.intel.com/i915", "card1-9", "card1", EqualSlice},
		"SR-IOV":                             {"intel.com/sriov", "0000:3b:02.1", "0000:3b:02.1", WholeDevice},
		"RDMA":                               {"rdma/hca_shared_devices_a", "17", "17", UnsizedSlice},
		"HAMi":                               {"nvidia.com/gpu", gpu + "-3", gpu, SchedulingSlot},
		"KubeVirt":                           {"nvidia.com/TU104GL_Tesla_T4", "94", "94", WholeDevice},
		"a numbered name":                    {"example.com/fabric", "fabric-0", "fabric-0", WholeDevice},
		"no parent":                          {"example.com/x", "::1", "::1", WholeDevice},
		"no number":                          {"example.com/x", "card::", "card::", WholeDevice},
	} {
		device := Device{ID: test.id}
		if parent, form := device.Parent(test.resource); parent != test.parent || form != test.form || device.ParentID() != parent {
			t.Errorf("%s: got %s and form %d, want %s and %d", name, parent, form, test.parent, test.form)
		}
	}
}

func FuzzParent(f *testing.F) {
	for _, id := range []string{gpu + "-3", "MIG-" + gpu + "/7/0", "nvidia0/gi7/vgpu1", "0:1::2"} {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		if parent, form := (Device{ID: id}).Parent(""); !strings.Contains(id, parent) || (parent == "") != (id == "") || (form == WholeDevice && parent != id) {
			t.Errorf("%q has the parent %q and form %d", id, parent, form)
		}
	})
}
