package polldata

import (
	"cmp"
	"iter"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Inventory says which pods and devices exist, and who holds what.
type Inventory struct {
	// Pods are the unfinished pods, by namespace and name.
	Pods []LivePod
	// NodeUIDs has the node-side UID of each of those, and "" if one is unknown.
	NodeUIDs map[string]bool
	// KnowsEveryUID means that a UID which none of those has is a dead pod's. Otherwise nothing is known of it.
	KnowsEveryUID bool
	// ListIsWhole is false while the kubelet's list is absent or may lack pods, as after a restart.
	ListIsWhole bool
	// Missing has the devices that the kubelet has offered and no longer does, held or not.
	Missing snapshot.Holding
	// Resliced has the resources whose devices have lately come back as others. The Node counts the old ones for a while.
	Resliced map[string]bool
	// Withdrawn has the held or missing device resources of which the kubelet has offered nothing for RestartGrace.
	Withdrawn map[string]bool
	// Orphans counts each state file's entries of pods that have gone. It lacks a file of which that cannot be known.
	Orphans map[string]int
}

// LivePod is a pod as its source gives it, with what it holds.
type LivePod struct {
	*Pod
	// Holders are the containers that the kubelet lists, after the pod itself, which has no name.
	Holders []Holder
}

// Holder is a container, or a pod as a whole.
type Holder struct {
	Name    string
	Holding snapshot.Holding
}

// Joined is the node as one poll's inputs show it. The later stages add resizes and findings to its State.
type Joined struct {
	State *snapshot.State
	// FreshPods are State.Pods without the sizes from any stale checkpoint.
	FreshPods []snapshot.Pod
	// PodUpdates are those of the inputs, with the sizes from the checkpoints.
	PodUpdates []Update[snapshot.Pod]
	// Devices are the held devices of each resource by ID, once for each container that holds them.
	Devices map[string]HeldDevices
	// Claims has the holders of each DRA device, but for those with admin access.
	Claims map[DRAName][]HeldClaim
	// Uses has the holders of each physical device that has a UUID or a PCI address, whatever they call it.
	Uses map[string][]DeviceUse
	// Harms are added by the stage that follows resizes after their end.
	Harms []Harm
	// LacksPressure is set where that stage watches a cgroup for which the kernel gives no pressure.
	LacksPressure bool
}

// HeldDevice is a device with a pod that holds it.
type HeldDevice struct {
	*snapshot.Device
	Pod *snapshot.Pod
}

// HeldDevices is sorted by ID.
type HeldDevices []HeldDevice

// Has reports whether the device is held.
func (h HeldDevices) Has(id string) bool { return h.Holders(id) > 0 }

// Holders counts the containers that hold the device.
func (h HeldDevices) Holders(id string) (count int) {
	first, _ := slices.BinarySearchFunc(h, id, func(held HeldDevice, id string) int { return cmp.Compare(held.ID, id) })
	for first+count < len(h) && h[first+count].ID == id {
		count++
	}
	return count
}

// ByDevice yields the holders of one device after another.
func (h HeldDevices) ByDevice() iter.Seq[HeldDevices] {
	return func(yield func(HeldDevices) bool) {
		for rest := h; len(rest) > 0; {
			end := 1
			for end < len(rest) && rest[end].ID == rest[0].ID {
				end++
			}
			if !yield(rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}
