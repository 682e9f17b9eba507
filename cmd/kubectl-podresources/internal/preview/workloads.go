package preview

import (
	"cmp"

	"github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/kubelet/room"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
)

// Workloads has an entry for each running pod that is chosen on a node. A workload's pods there share the node's room.
func Workloads(node *snapshot.State, chosen snapshot.Selection) (workloads []clusterreport.Workload) {
	podsHere := map[clusterreport.WorkloadName]int64{}
	for i := range node.Pods {
		pod := &node.Pods[i]
		if !chosen.Matches(pod) || CheckRunning(pod) != nil {
			continue
		}
		workload := clusterreport.Workload{WorkloadName: workloadName(pod), Pods: 1}
		workload.Obstacles, workload.Doubt = resize.Obstacles(node, pod)
		workloads = append(workloads, workload)
		podsHere[workload.WorkloadName]++
	}
	requests := room.Of(node)
	cpu, knowsCPU := requests.Free(snapshot.ResourceCPU)
	memory, knowsMemory := requests.Free(snapshot.ResourceMemory)
	if !knowsCPU || !knowsMemory {
		return workloads
	}
	for i := range workloads {
		pods := podsHere[workloads[i].WorkloadName]
		workloads[i].Room = &clusterreport.Room{Millicores: cpu / pods, Bytes: memory / pods}
	}
	return workloads
}

func workloadName(pod *snapshot.Pod) clusterreport.WorkloadName {
	workload := cmp.Or(pod.Status.Workload, snapshot.Workload{Type: "pod", Name: pod.Name})
	return clusterreport.WorkloadName{Namespace: pod.Namespace, Type: workload.Type, Name: workload.Name}
}
