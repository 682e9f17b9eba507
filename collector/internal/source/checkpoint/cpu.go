package checkpoint

import (
	"errors"

	"k8s.io/utils/dump"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const cpuLayout = "CPU manager"

func decodeCPUState(contents *snapshot.CheckpointContents, state object, into *managerEntries) error {
	var sharedPool string
	containers := map[string]map[string]string{}
	var pods map[string]struct {
		CPUSet string `json:"cpuSet"`
	}
	if errors.Join(state.get("defaultCpuSet", &sharedPool), state.get("entries", &containers), state.get("podEntries", &pods)) != nil {
		return errShape
	}
	into.rendering = func() string {
		return "(*state.CPUManagerCheckpoint){PolicyName:(string)" + contents.Policy + " DefaultCPUSet:(string)" + sharedPool +
			" Entries:" + dump.ForHash(containers) + " Checksum:(checksum.Checksum)0}"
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
	}
	return nil
}
