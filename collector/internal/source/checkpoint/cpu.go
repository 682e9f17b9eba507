package checkpoint

import (
	"errors"
	"strings"

	"k8s.io/utils/cpuset"
	"k8s.io/utils/dump"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const cpuLayout = "CPU manager"

// The checksum covers the name and type of this field.
type podCPUAssignments map[string]struct{ CPUSet cpuset.CPUSet }

func decodeCPUState(contents *snapshot.CheckpointContents, state object, into *managerEntries) error {
	var sharedPool string
	containers := map[string]map[string]string{}
	var pods map[string]struct {
		CPUSet string `json:"cpuSet"`
	}
	if errors.Join(state.get("defaultCpuSet", &sharedPool), state.get("entries", &containers), state.get("podEntries", &pods)) != nil {
		return errShape
	}
	if err := into.spend(entriesIn(containers) + len(pods)); err != nil {
		return err
	}
	podCPUs := podCPUAssignments{}
	into.rendering = func() (string, string) {
		return "(*state.CPUManagerCheckpoint){PolicyName:(string)" + contents.Policy + " DefaultCPUSet:(string)" + sharedPool + " Entries:" + dump.ForHash(containers),
			strings.Replace(dump.ForHash(podCPUs), "checkpoint.podCPUAssignments", "state.PodCPUAssignments", 1)
	}
	pool, err := snapshot.ParseIDSet(sharedPool)
	if err != nil {
		return err
	}
	if contents.Policy == "static" {
		contents.SharedPool = &pool
	}
	for uid, byName := range containers {
		pod := into.pod(uid)
		for name, text := range byName {
			cpus, err := into.parseCPUs(text)
			if err != nil {
				return err
			}
			pod.Containers = append(pod.Containers, snapshot.CheckpointEntry{Name: name, CPUs: cpus})
		}
	}
	for uid, entry := range pods {
		cpus, err := into.parseCPUs(entry.CPUSet)
		if err != nil {
			return err
		}
		into.pod(uid).CPUs = cpus
		podCPUs[uid] = struct{ CPUSet cpuset.CPUSet }{cpuset.New(cpus.List()...)}
	}
	return nil
}
