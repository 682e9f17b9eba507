package report

import (
	"cmp"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	nodereport "github.com/podresources/podresources-exporter/exporters/report"
)

// deviceHolder is what one container has of one resource or DRA driver.
type deviceHolder struct {
	Resource  string          `json:"resource"`
	Node      string          `json:"node"`
	Pod       snapshot.PodRef `json:"pod"`
	Container string          `json:"container"`
	Count     int             `json:"count"`
	// Share is in physical devices, and 0 where that is unknown.
	Share float64  `json:"share,omitempty"`
	IDs   []string `json:"ids"`
	Fault string   `json:"fault,omitempty"`
}

func deviceHoldersOf(node string, pod *snapshot.Pod) (holders []deviceHolder) {
	for i := range pod.Containers {
		container, first := &pod.Containers[i], len(holders)
		add := func(resource, id string) *deviceHolder {
			at := slices.IndexFunc(holders[first:], func(h deviceHolder) bool { return h.Resource == resource })
			if at < 0 {
				at, holders = len(holders)-first, append(holders, newDeviceHolder(node, pod.PodRef, container, resource))
			}
			h := &holders[first+at]
			if h.Count++; len(h.IDs) < nodereport.MaxIDsOfOnePod {
				h.IDs = append(h.IDs, id)
			}
			return h
		}
		for _, group := range container.Holding.Devices {
			for j, device := range group.Devices {
				if h := add(group.Resource, device.ID); j == 0 {
					h.Count += group.Omitted
				}
			}
		}
		for _, device := range container.Holding.DRA {
			add(cmp.Or(device.Driver, "claims"), cmp.Or(device.Device, device.CDIDevice))
		}
	}
	for _, kept := range pod.KeptByInit {
		if kept.Resource != snapshot.ResourceCPU {
			holders = append(holders, deviceHolder{Resource: kept.Resource, Node: node, Pod: pod.PodRef, Container: "(init)", Count: int(kept.Count), IDs: []string{}})
		}
	}
	return holders
}

func newDeviceHolder(node string, pod snapshot.PodRef, container *snapshot.Container, resource string) deviceHolder {
	h := deviceHolder{Resource: resource, Node: node, Pod: pod, Container: container.Name}
	for _, share := range container.Shares {
		if share.Resource == resource {
			h.Share += share.Share
		}
	}
	isDriver := container.Holding.DevicesOf(resource) == nil
	switch {
	case slices.ContainsFunc(container.Unhealthy, func(d snapshot.UnhealthyDevice) bool {
		return d.Resource == resource || (isDriver && snapshot.IsClaim(d.Resource))
	}):
		h.Fault = "unhealthy"
	case slices.ContainsFunc(container.Unavailable, func(d snapshot.UnavailableDevice) bool { return d.Resource == resource }):
		h.Fault = "unavailable"
	}
	return h
}
