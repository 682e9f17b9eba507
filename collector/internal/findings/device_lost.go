package findings

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

// findLostDevices finds the devices that nobody holds, and that the kubelet has offered and no longer does. It makes
// one finding of a resource's confirmed devices and one of the rest.
func findLostDevices(n *node, suspect suspectFunc) (found []snapshot.Finding) {
	for _, group := range n.Inventory.Missing.Devices {
		lost, since, timed := map[bool][]snapshot.Device{}, map[bool]time.Time{}, 0
		var suspicion snapshot.Suspicion
		var shown bool
		for _, device := range group.Devices {
			if n.Devices[group.Resource].Has(device.ID) {
				continue
			}
			if timed++; timed <= maxUnavailableDevices { // the rest go by the last timer
				suspicion, shown = suspect(key{group.Resource, device.ID})
			}
			if shown {
				lost[suspicion.Confirmed] = append(lost[suspicion.Confirmed], device)
				since[suspicion.Confirmed] = polldata.Earliest(since[suspicion.Confirmed], suspicion.Since)
			}
		}
		for confirmed, devices := range lost {
			found = append(found, lostFinding(group.Resource, devices, snapshot.Suspicion{Since: since[confirmed], Confirmed: confirmed}))
		}
		if lost[true] != nil {
			n.State.LostDevices = append(n.State.LostDevices, snapshot.DeviceGroup{Resource: group.Resource, Devices: lost[true]})
		}
	}
	return found
}

func lostFinding(resource string, devices []snapshot.Device, suspicion snapshot.Suspicion) snapshot.Finding {
	finding := snapshot.Finding{
		Kind: snapshot.KindDeviceLost, Severity: snapshot.Warning, Subject: resource, Title: "has lost " + words.Counted(len(devices), "idle device"),
		Since: suspicion.Since, Confirmed: suspicion.Confirmed,
		Explanation: words.Advise(
			"The kubelet no longer offers "+words.FirstOf(devices, words.MaxNamesInSentence, func(device snapshot.Device) string { return device.ID })+
				". A device is unhealthy or gone, or its plugin is down.",
			"Check the device plugin's pod and the kernel's log. If this was done on purpose, delete this node's exporter pod, and its successor will not know of it."),
	}
	for _, device := range devices[:min(len(devices), words.MaxNamesInSentence)] {
		finding.About = append(finding.About, device.ID)
	}
	return finding
}
