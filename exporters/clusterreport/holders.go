package clusterreport

import (
	"cmp"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/report"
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

func deviceHoldersOf(snap *snapshot.Snapshot, pod *snapshot.Pod) (holders []deviceHolder) {
	for i := range pod.Containers {
		container := &pod.Containers[i]
		first := len(holders)
		add := func(resource, id string) *deviceHolder {
			at := slices.IndexFunc(holders[first:], func(h deviceHolder) bool { return h.Resource == resource })
			if at < 0 {
				at = len(holders) - first
				holders = append(holders, newDeviceHolder(snap, pod.PodRef, container, resource))
			}
			h := &holders[first+at]
			h.Count++
			if len(h.IDs) < report.MaxIDsOfOnePod {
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
			holders = append(holders, deviceHolder{
				Resource: kept.Resource, Node: snap.Node, Pod: pod.PodRef, Container: "(init)", Count: int(kept.Count), IDs: []string{},
			})
		}
	}
	return holders
}

func newDeviceHolder(snap *snapshot.Snapshot, pod snapshot.PodRef, container *snapshot.Container, resource string) deviceHolder {
	h := deviceHolder{Resource: resource, Node: snap.Node, Pod: pod, Container: container.Name, Fault: string(snap.FaultOf(pod, container, resource))}
	for _, share := range container.Shares {
		if share.Resource == resource {
			h.Share += share.Share
		}
	}
	return h
}
