package checkpoint

import (
	"errors"
	"strings"

	"k8s.io/utils/cpuset"
	"k8s.io/utils/dump"

	"github.com/podresources/podresources-exporter/collector/kubelet/startup"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// matches reports whether a kubelet could have written this checksum.
func (d *decoder) matches(stored uint64, hasPodEntries bool) bool {
	const end = " Checksum:(checksum.Checksum)0}"
	state, podEntries := d.rendering()
	return (!hasPodEntries && stored == checksum(state+end)) || stored == checksum(state+" PodEntries:"+podEntries+end)
}

// decodeManager reads the CPU manager's or the memory manager's state.
func (d *decoder) decodeManager(file object) error {
	decodeState := d.decodeCPUState
	switch {
	case file.has("defaultCpuSet"):
		d.Layout = cpuLayout
	case file.has("machineState"):
		d.Layout, decodeState = memoryLayout, d.decodeMemoryState
	default:
		return errLayout
	}
	state := file
	if file.has("data") {
		state = object{}
		if err := d.unwrap(file, "dataChecksum", &state); err != nil {
			return err
		}
	}
	var stored uint64
	if state.get("policyName", &d.Policy) != nil || file.get("checksum", &stored) != nil {
		return errShape
	}
	if err := decodeState(state); err != nil {
		return err
	}
	if !file.has("data") && !d.matches(stored, file.has("podEntries")) {
		if stored != 0 { // the kubelet does not check a 0
			return errChecksum
		}
		d.markUnverified()
	}
	if d.SharedPool != nil {
		d.Refusal = startup.CPUFileRefusal(*d.SharedPool, d.AssignedCPUs())
	}
	return nil
}

const cpuLayout = "CPU manager"

// The checksum covers the name and type of this field.
type podCPUAssignments map[string]struct{ CPUSet cpuset.CPUSet }

func (d *decoder) decodeCPUState(state object) error {
	var sharedPool string
	containers := map[string]map[string]string{}
	var pods map[string]struct {
		CPUSet string `json:"cpuSet"`
	}
	if errors.Join(state.get("defaultCpuSet", &sharedPool), state.get("entries", &containers), state.get("podEntries", &pods)) != nil {
		return errShape
	}
	if err := d.spend(entriesIn(containers) + len(pods)); err != nil {
		return err
	}
	podCPUs := podCPUAssignments{}
	d.rendering = func() (string, string) {
		return "(*state.CPUManagerCheckpoint){PolicyName:(string)" + d.Policy + " DefaultCPUSet:(string)" + sharedPool + " Entries:" + dump.ForHash(containers),
			strings.Replace(dump.ForHash(podCPUs), "checkpoint.podCPUAssignments", "state.PodCPUAssignments", 1)
	}
	pool, err := snapshot.ParseIDSet(sharedPool)
	if err != nil {
		return err
	}
	if d.Policy == "static" {
		d.SharedPool = &pool
	}
	for uid, byName := range containers {
		pod := d.pod(uid)
		for name, text := range byName {
			cpus, err := d.parseCPUs(text)
			if err != nil {
				return err
			}
			pod.Containers = append(pod.Containers, snapshot.CheckpointEntry{Name: name, CPUs: cpus})
		}
	}
	for uid, entry := range pods {
		cpus, err := d.parseCPUs(entry.CPUSet)
		if err != nil {
			return err
		}
		d.pod(uid).CPUs = cpus
		podCPUs[uid] = struct{ CPUSet cpuset.CPUSet }{cpuset.New(cpus.List()...)}
	}
	return nil
}
