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
			cpus, err := snapshot.ParseIDSet(text)
			if err != nil {
				return err
			}
			pod.Containers = append(pod.Containers, snapshot.CheckpointEntry{Name: name, CPUs: cpus})
		}
	}
	for uid, entry := range pods {
		if into.pod(uid).CPUs, err = snapshot.ParseIDSet(entry.CPUSet); err != nil {
			return err
		}
		podCPUs[uid] = struct{ CPUSet cpuset.CPUSet }{cpuset.New(into.pod(uid).CPUs.List()...)}
	}
	return nil
}
