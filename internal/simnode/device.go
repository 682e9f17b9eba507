package simnode

import "fmt"

// Device is one device of a device plugin.
type Device struct {
	Resource, ID string
	// NUMA is empty for a plugin that gives no topology.
	NUMA []int
}

type deviceKey struct{ resource, id string }

type pluginDevice struct {
	Device
	unhealthy bool
}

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
	device, found := n.devices[key]
	if !found {
		return fmt.Errorf("the stand-in node has no %s device %s", resource, id)
	}
	device.unhealthy = !healthy
	n.devices[key] = device
	n.publishReplies()
	return nil
}

func (n *Node) register(devices []Device) {
	for _, device := range devices {
		key := deviceKey{device.Resource, device.ID}
		n.devices[key] = pluginDevice{Device: device, unhealthy: n.devices[key].unhealthy}
	}
}
