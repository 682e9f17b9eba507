package simnode

import "fmt"

// Device is one device of a device plugin.
type Device struct {
	Resource, ID string
	// NUMA is empty for a plugin that gives no topology.
	NUMA []int
}

type deviceKey struct{ resource, id string }

// AddDevices makes devices allocatable. PutPod does so for the ones that a pod holds.
func (n *Node) AddDevices(devices ...Device) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.register(devices)
	n.publishReplies()
}

// SetDeviceHealth takes a device out of the allocatable ones, or puts it back. Its holder keeps it.
func (n *Node) SetDeviceHealth(resource, id string, healthy bool) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	key := deviceKey{resource, id}
	if _, found := n.devices[key]; !found {
		return fmt.Errorf("the stand-in node has no %s device %s", resource, id)
	}
	n.unhealthy[key] = !healthy
	n.publishReplies()
	return nil
}

func (n *Node) register(devices []Device) {
	for _, device := range devices {
		n.devices[deviceKey{device.Resource, device.ID}] = device
	}
}
