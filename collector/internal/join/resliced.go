package join

import (
	"maps"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

type deviceName struct{ resource, id string }

// markResliced finds the held devices that are now offered under other IDs, and returns those others.
func markResliced(state *snapshot.State, held map[string]polldata.HeldDevices) (successors map[deviceName]bool) {
	successors = map[deviceName]bool{}
	for _, resource := range slices.Sorted(maps.Keys(held)) {
		resliced := snapshot.DeviceGroup{Resource: resource}
		for holders := range held[resource].ByDevice() {
			device := *holders[0].Device
			groups := polldata.OfferedAs(state.Allocatable, resource, device)
			if groups != nil {
				resliced.Devices = append(resliced.Devices, device)
			}
			for _, group := range groups {
				for _, successor := range group.Devices {
					successors[deviceName{group.Resource, successor.ID}] = true
				}
			}
		}
		if resliced.Devices != nil {
			state.Resliced = append(state.Resliced, resliced)
		}
	}
	return successors
}
