package collector

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxUnavailableDevices bounds the timers kept for one container when a plugin with many IDs goes away.
const maxUnavailableDevices = 4096

type deviceKey struct{ resource, id string }

// heldDevice is a device with a pod that holds it.
type heldDevice struct {
	*snapshot.Device
	pod *snapshot.Pod
}

// heldDevices returns the devices of each resource by ID, once for each container that holds them.
func heldDevices(pods []snapshot.Pod) map[string][]heldDevice {
	held := map[string][]heldDevice{}
	for i := range pods {
		for j := range pods[i].Containers {
			for _, group := range pods[i].Containers[j].Holding.Devices {
				all := slices.Grow(held[group.Resource], len(group.Devices))
				for k := range group.Devices {
					all = append(all, heldDevice{&group.Devices[k], &pods[i]})
				}
				held[group.Resource] = all
			}
		}
	}
	for _, devices := range held {
		slices.SortFunc(devices, func(a, b heldDevice) int { return cmp.Compare(a.ID, b.ID) })
	}
	return held
}

// byDevice yields the holders of one device after another.
func byDevice(held []heldDevice) iter.Seq[[]heldDevice] {
	return func(yield func([]heldDevice) bool) {
		for len(held) > 0 {
			end := 1
			for end < len(held) && held[end].ID == held[0].ID {
				end++
			}
			if !yield(held[:end]) {
				return
			}
			held = held[end:]
		}
	}
}

func (n *node) unavailableDevices(holding snapshot.Holding, allocatable *snapshot.Holding) []snapshot.UnavailableDevice {
	if allocatable == nil {
		return nil
	}
	var unavailable []snapshot.UnavailableDevice
	for _, group := range holding.Devices {
		healthy := allocatable.DevicesOf(group.Resource)
		for _, device := range group.Devices {
			if len(unavailable) == maxUnavailableDevices {
				return unavailable
			}
			if _, found := slices.BinarySearchFunc(healthy, device, snapshot.Device.Compare); !found {
				unavailable = append(unavailable, snapshot.UnavailableDevice{
					Resource: group.Resource, ID: device.ID, Suspicion: n.unavailable.Note(deviceKey{group.Resource, device.ID}),
				})
			}
		}
	}
	return unavailable
}

// findConflicts groups what is held twice by resource and holders. A pod without status may have finished, and an
// old kubelet lists those too, so it is in no conflict.
func (n *node) findConflicts(pods []snapshot.Pod, devices map[string][]heldDevice) []snapshot.Conflict {
	found := map[string]*snapshot.Conflict{}
	note := func(resource, id string, holders []*snapshot.Pod) {
		var refs []snapshot.PodRef
		for _, pod := range holders {
			if pod.Status != nil && !slices.Contains(refs, pod.PodRef) {
				refs = append(refs, pod.PodRef)
			}
		}
		if len(refs) < 2 {
			return
		}
		slices.SortFunc(refs, snapshot.PodRef.Compare)
		parts := []string{resource}
		for _, ref := range refs {
			parts = append(parts, ref.String(), ref.UID)
		}
		key := strings.Join(parts, " ")
		if found[key] == nil {
			found[key] = &snapshot.Conflict{Resource: resource, Pods: refs, Suspicion: n.conflicts.Note(key)}
		}
		found[key].IDs = append(found[key].IDs, id)
	}
	for resource, held := range devices {
		for holders := range byDevice(held) {
			if len(holders) > 1 {
				var holding []*snapshot.Pod
				for _, holder := range holders {
					holding = append(holding, holder.pod)
				}
				note(resource, holders[0].ID, holding)
			}
		}
	}
	byCPU := map[int][]*snapshot.Pod{}
	for i := range pods {
		for _, cpu := range pods[i].CPUs.UnsortedList() {
			byCPU[cpu] = append(byCPU[cpu], &pods[i])
		}
	}
	for _, cpu := range slices.Sorted(maps.Keys(byCPU)) {
		note(snapshot.ResourceCPU, strconv.Itoa(cpu), byCPU[cpu])
	}
	var conflicts []snapshot.Conflict
	for _, key := range slices.Sorted(maps.Keys(found)) {
		conflicts = append(conflicts, *found[key])
	}
	return conflicts
}
