package findings

import (
	"iter"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// containers yields every container of every pod.
func (n *node) containers() iter.Seq2[*snapshot.Pod, *snapshot.Container] {
	return func(yield func(*snapshot.Pod, *snapshot.Container) bool) {
		for i := range n.State.Pods {
			pod := &n.State.Pods[i]
			for j := range pod.Containers {
				if !yield(pod, &pod.Containers[j]) {
					return
				}
			}
		}
	}
}

// containersWithCgroups yields those of the pods whose cgroups are looked for, and that are staying.
func (n *node) containersWithCgroups() iter.Seq2[*snapshot.Pod, *snapshot.Container] {
	return func(yield func(*snapshot.Pod, *snapshot.Container) bool) {
		for pod, container := range n.containers() {
			if n.looksAtCgroupsOf(pod) && !yield(pod, container) {
				return
			}
		}
	}
}

func (n *node) looksAtCgroupsOf(pod *snapshot.Pod) bool {
	return n.Cgroups.Value != nil && pod.Status != nil && !pod.Status.Deleting
}
