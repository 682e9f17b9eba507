package objectname

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// On completes the name of a pod or a node from one node's snapshot, for a command that has no context to take a
// namespace from. The result is that node, or a pod. A pod's namespace stays empty only if the node has none of that name.
func (n Name) On(snap *snapshot.Snapshot) (Name, error) {
	switch {
	case n.Namespace != "":
		return Name{Kind: Pod, Namespace: n.Namespace, Name: n.Name}, nil
	case n.Kind != Pod && n.Name == snap.Node:
		return Name{Kind: Node, Name: n.Name}, nil
	case n.Kind == Node:
		return Name{}, fmt.Errorf("this exporter is on node %q, and not on %s; ask that node's", words.Name(snap.Node), n.Name)
	}
	var namespaces []string
	for _, pod := range slices.Concat(snap.Pods, snap.Rejected, snap.EvictedPods()) {
		if pod.Name == n.Name {
			namespaces = append(namespaces, pod.Namespace)
		}
	}
	slices.Sort(namespaces)
	namespaces = slices.Compact(namespaces)
	if len(namespaces) > 1 {
		list := words.Names(namespaces)
		return Name{}, fmt.Errorf("the node has a pod %s in each of the namespaces %q; choose one with --namespace", n.Name, list)
	}
	return Name{Kind: Pod, Namespace: cmp.Or(namespaces...), Name: n.Name}, nil
}
