package words

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// ExplainInNamespace words a finding of a pod for those who may read only one namespace. It counts the pods of the others.
// A finding that names other pods in its own words needs its case here.
func ExplainInNamespace(state *snapshot.State, finding *snapshot.Finding, namespace string) snapshot.Explanation {
	e := Advise(finding.Summary, finding.NextStep)
	if len(finding.Pods) > 0 {
		e.Summary = "The holders of " + heldTwice(state, finding) + " are " + podsInNamespace(finding.Pods, namespace) + "."
	}
	if finding.Pod != nil && knowsRoom(finding.Advice) && slices.Contains(finding.About, string(snapshot.Deferred)) {
		e.NextStep = autoscalerStepWhileBlocked(snapshot.ResizeState{Name: snapshot.Deferred}, finding.Advice) + roomStep(finding.Advice, finding.Pod.Namespace)
	}
	return e
}

func heldTwice(state *snapshot.State, finding *snapshot.Finding) string {
	for _, conflict := range state.Conflicts {
		if conflict.Resource == finding.Resource && conflict.Confirmed == finding.Confirmed && slices.Equal(conflict.Pods, finding.Pods) {
			return Names(conflict.IDs) + " (" + Resource(conflict.Resource) + ")"
		}
	}
	return Resource(finding.Resource)
}

// podsInNamespace takes pods of which at least one is in the namespace.
func podsInNamespace(pods []snapshot.PodRef, namespace string) string {
	own := slices.DeleteFunc(slices.Clone(pods), func(pod snapshot.PodRef) bool { return pod.Namespace != namespace })
	switch others := len(pods) - len(own); others {
	case 0:
		return Pods(own)
	case 1:
		return Pods(own) + " and a pod of another namespace"
	default:
		return fmt.Sprintf("%s and %d pods of other namespaces", Pods(own), others)
	}
}
