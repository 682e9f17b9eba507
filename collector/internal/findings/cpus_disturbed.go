package findings

import (
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// DisturbedCPUs finds the containers on whose exclusive CPUs other tasks have lately run.
func (n *node) DisturbedCPUs() (found []suspect) {
	if n.Disturbances == nil {
		return nil
	}
	for _, name := range n.Disturbances.Containers {
		if pod := n.State.Pod(name.Pod); pod != nil {
			found = append(found, suspect{Finding: ofPod(pod, name.Container, snapshot.Finding{
				Kind: snapshot.KindCPUsDisturbed, About: []string{snapshot.ResourceCPU}, Title: "is not alone on its CPUs",
				Explanation: words.Advise("Other tasks use over a quarter of a CPU on its exclusive CPUs. The kubelet keeps only other containers off them.",
					"Keep the host's services on the reserved CPUs, as with CPUAffinity in systemd's system.conf."),
			})})
		}
	}
	return found
}
