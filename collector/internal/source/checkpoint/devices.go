package checkpoint

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/dump"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const devicesLayout = "device manager"

// The checksum covers the names, types and order of these fields, so they must stay the kubelet's.
type (
	checkpointData struct {
		PodDeviceEntries  []podDevicesEntry
		RegisteredDevices map[string][]string
	}
	podDevicesEntry struct {
		PodUID, ContainerName, ResourceName string
		DeviceIDs                           devicesPerNUMA
		// AllocResp is the plugin's response, which can hold env values. It is hashed and never kept.
		AllocResp []byte
	}
	devicesPerNUMA map[int64][]string
)

// decodeDevices reads the device plugins' checkpoint. Only the checkpoint command does so.
func (d *decoder) decodeDevices(file object) error {
	d.Layout = devicesLayout
	var data checkpointData
	var stored uint64
	if file.get("Data", &data) != nil || file.get("Checksum", &stored) != nil {
		return errShape
	}
	if len(data.PodDeviceEntries)+len(data.RegisteredDevices) > maxEntries {
		return errBudget
	}
	kubeletNames := strings.NewReplacer("checkpoint.podDevicesEntry", "checkpoint.PodDevicesEntry", "checkpoint.devicesPerNUMA", "checkpoint.DevicesPerNUMA")
	if stored != checksum(kubeletNames.Replace(dump.ForHash(data))) {
		return errChecksum
	}
	for _, held := range data.PodDeviceEntries {
		pod := d.pod(held.PodUID)
		pod.Containers = append(pod.Containers, snapshot.CheckpointEntry{Name: held.ContainerName, Devices: []snapshot.DeviceGroup{deviceGroup(held.ResourceName, held.DeviceIDs)}})
	}
	for _, resource := range slices.Sorted(maps.Keys(data.RegisteredDevices)) {
		d.Offered = append(d.Offered, deviceGroup(resource, devicesPerNUMA{-1: data.RegisteredDevices[resource]}))
	}
	return nil
}

func deviceGroup(resource string, byNode devicesPerNUMA) snapshot.DeviceGroup {
	nodes := map[string][]int{}
	for node, ids := range byNode {
		for _, id := range ids {
			nodes[id] = append(nodes[id], int(node))
		}
	}
	group, noNode := snapshot.DeviceGroup{Resource: resource}, snapshot.NewIDSet(-1)
	for _, id := range slices.Sorted(maps.Keys(nodes)) {
		group.Devices = append(group.Devices, snapshot.Device{ID: id, NUMA: snapshot.NewIDSet(nodes[id]...).Without(noNode)})
	}
	return group
}
