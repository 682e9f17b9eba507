package findings

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

// maxUnavailableDevices bounds the timers kept for one container when a plugin with many IDs goes away.
const maxUnavailableDevices = 4096

func devicesAreCurrent(n *node) bool { return n.Listing.Fresh && n.Allocatable.Fresh }

// findUnavailableDevices finds the held devices that the kubelet no longer offers.
func findUnavailableDevices(n *node, suspect suspectFunc) []snapshot.Finding {
	if n.State.Allocatable == nil {
		return nil
	}
	for i := range n.State.Pods {
		for j := range n.State.Pods[i].Containers {
			container := &n.State.Pods[i].Containers[j]
			container.Unavailable = unavailableDevices(container.Holding, n.State.Allocatable, suspect)
		}
	}
	return unavailableFindings(n.State.Pods)
}

func unavailableDevices(holding snapshot.Holding, allocatable *snapshot.Holding, suspect suspectFunc) (unavailable []snapshot.UnavailableDevice) {
	for _, group := range holding.Devices {
		offered := allocatable.DevicesOf(group.Resource)
		for _, device := range group.Devices {
			if len(unavailable) == maxUnavailableDevices {
				return unavailable
			}
			if polldata.HasDevice(offered, device) {
				continue
			}
			if suspicion, shown := suspect(key{group.Resource, device.ID}); shown {
				unavailable = append(unavailable, snapshot.UnavailableDevice{Resource: group.Resource, ID: device.ID, Suspicion: suspicion})
			}
		}
	}
	return unavailable
}

// unavailableFindings makes one finding of a container's confirmed devices and one of the rest, however many there are.
func unavailableFindings(pods []snapshot.Pod) (found []snapshot.Finding) {
	for i := range pods {
		for j := range pods[i].Containers {
			container := &pods[i].Containers[j]
			for _, confirmed := range [...]bool{true, false} {
				devices := slices.DeleteFunc(slices.Clone(container.Unavailable), func(d snapshot.UnavailableDevice) bool { return d.Confirmed != confirmed })
				if len(devices) > 0 {
					found = append(found, ofPod(&pods[i], container.Name, unavailableFinding(devices)))
				}
			}
		}
	}
	return found
}

func unavailableFinding(devices []snapshot.UnavailableDevice) snapshot.Finding {
	finding := snapshot.Finding{
		Kind: snapshot.KindDeviceUnavailable, Severity: snapshot.Warning, Confirmed: devices[0].Confirmed,
		Title: "holds " + words.Counted(len(devices), "unavailable device"),
	}
	var names []string
	for i, device := range devices {
		if finding.Since = polldata.Earliest(finding.Since, device.Since); i < words.MaxNamesInSentence {
			finding.About = append(finding.About, device.ID)
			names = append(names, words.Clip(device.ID, words.MaxNameRunes)+" ("+words.Clip(device.Resource, words.MaxNameRunes)+")")
		}
	}
	finding.Explanation = words.Advise(
		fmt.Sprintf("The kubelet no longer offers %s. A device is unhealthy or gone, or its plugin is down.", words.AndMore(names, len(devices))),
		"Check the device plugin's pod and its logs. If a device has failed, recreate this pod so that it gets another.")
	return finding
}
