package snapshot

import "strings"

// DeviceForm says what part of a physical device an ID stands for.
type DeviceForm int

// The forms, from the one that says most of a share to the one that says least.
const (
	// WholeDevice is a device of its own, such as a GPU or a virtual function.
	WholeDevice DeviceForm = iota
	// EqualSlice is one of some slices of one size.
	EqualSlice
	// SchedulingSlot only counts towards a limit. The plugin gives the container a GPU of its own choice.
	SchedulingSlot
	// MemoryUnit is one unit of a GPU's memory. The plugin gives the container a GPU of its own choice.
	MemoryUnit
	// UnsizedSlice is a part of a device, and its ID does not say how large.
	UnsizedSlice
)

// idForm is one way in which a plugin writes an ID: a parent, a marker and a number.
type idForm struct {
	marker string
	// isParent is nil where anything can come before the marker.
	isParent func(string) bool
	form     DeviceForm
}

// idForms is in the order in which the suffixes come off.
func idForms() [10]idForm {
	return [...]idForm{
		{"::", nil, EqualSlice},               // NVIDIA's time-slicing and MPS: GPU-uuid::2
		{"/vgpu", nil, EqualSlice},            // GKE's sharing: nvidia0/vgpu1
		{"/gi", nil, EqualSlice},              // GKE's MIG, which has one size on a node: nvidia0/gi7
		{":", isNumber, UnsizedSlice},         // NVIDIA's MIG by index: 0:1
		{"-_-", nil, MemoryUnit},              // gpushare: GPU-uuid-_-3
		{"-memory-", IsGPU, UnsizedSlice},     // Volcano, whose slots tell the share: GPU-uuid-memory-3
		{"-core-", IsGPU, UnsizedSlice},       // Volcano: GPU-uuid-core-3
		{"-", isIntelCard, EqualSlice},        // Intel's shared GPUs: card0-3
		{"-", isGPUUUID, SchedulingSlot},      // HAMi and Volcano: GPU-uuid-3
		{"/", isOldMIGInstance, UnsizedSlice}, // NVIDIA's MIG before driver 470: MIG-GPU-uuid/1/0
	}
}

// ParentID returns the ID of the physical device that d is a slice of, else d's own.
func (d Device) ParentID() string {
	parent, _ := d.Parent("")
	return parent
}

// Parent returns ParentID, and what part of that a device of some resource is.
func (d Device) Parent(resource string) (parent string, form DeviceForm) {
	parent, unnumbered := d.ID, trimNumber(d.ID)
	for _, known := range idForms() {
		before, found := strings.CutSuffix(unnumbered, known.marker)
		if found && before != "" && unnumbered != parent && (known.isParent == nil || known.isParent(before)) {
			parent, unnumbered, form = before, trimNumber(before), max(form, known.form)
		}
	}
	if isOldMIGInstance(parent) {
		parent, _, _ = strings.Cut(strings.TrimPrefix(parent, "MIG-"), "/")
		form = UnsizedSlice
	}
	// These name no parent: NVIDIA's MIG instances, AMD's partitions, and the RDMA plugin's places on shared adapters.
	// Nor do the units of Volcano's older plugin say which GPU a container gets.
	if resource == "volcano.sh/gpu-memory" || IsMIG(parent) || IsAMDPartition(parent) || (strings.HasPrefix(resource, "rdma/") && isNumber(parent)) {
		form = UnsizedSlice
	}
	return parent, form
}

// IsGPU reports whether an ID is an NVIDIA GPU's UUID.
func IsGPU(id string) bool { return strings.HasPrefix(id, "GPU-") }

// IsMIG reports whether an ID is the UUID of a slice of one.
func IsMIG(id string) bool { return strings.HasPrefix(id, "MIG-") }

// IsAMDPartition tells each partition of an AMD GPU but its first, which has the GPU's PCI address.
func IsAMDPartition(id string) bool { return strings.HasPrefix(id, "amdgpu_xcp_") }

// IsPCIAddress reports whether an ID is one such as 0000:3b:02.1.
func IsPCIAddress(id string) bool { return hasShape(id, "xxxx:xx:xx.x") }

// MayBeIOMMUGroup reports whether an ID is a plain number, as KubeVirt gives a device that it passes through.
func MayBeIOMMUGroup(id string) bool { return isNumber(id) }

// trimNumber is strings.TrimRight of the digits, at a fraction of its cost.
func trimNumber(text string) string {
	for text != "" && text[len(text)-1]-'0' <= 9 {
		text = text[:len(text)-1]
	}
	return text
}

func isNumber(text string) bool { return text != "" && trimNumber(text) == "" }

func isIntelCard(text string) bool { return trimNumber(text) == "card" && text != "card" }

func isGPUUUID(text string) bool { return hasShape(text, "GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx") }

func isOldMIGInstance(text string) bool {
	return strings.HasPrefix(text, "MIG-GPU-") && strings.Contains(text, "/")
}

// hasShape compares text with a pattern in which each x is a hexadecimal digit.
func hasShape(text, shape string) bool {
	if len(text) != len(shape) {
		return false
	}
	for i := range len(shape) {
		isHex := text[i]-'0' <= 9 || (text[i]|0x20)-'a' <= 5
		if (shape[i] == 'x' && !isHex) || (shape[i] != 'x' && text[i] != shape[i]) {
			return false
		}
	}
	return true
}
