package words

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// ExplainRejection explains the kubelet's reason for refusing a pod.
func ExplainRejection(rejection snapshot.Rejection) snapshot.Explanation {
	const recreate = " A rejected pod is never retried, so delete it and create it again."
	var e snapshot.Explanation
	switch lacking, isOutOf := strings.CutPrefix(rejection.Reason, "OutOf"); {
	case isOutOf:
		e = Advise(fmt.Sprintf("The node had too little left of %q.", Name(lacking)),
			"Free some, ask for less, or let the scheduler choose another node."+recreate)
	case strings.HasSuffix(rejection.Reason, "TopologyAffinityError"):
		e = Advise("What the pod asks for could not be aligned on NUMA nodes as the topology manager's policy demands. "+
			"The scheduler sees only the node's totals.",
			"Free enough on one NUMA node, ask for less, or use another node."+recreate)
	case rejection.Reason == "SMTAlignmentError":
		e = Advise("The CPU manager hands out whole physical cores only. The request is not a whole number of them, or too few were free.",
			"Ask for a multiple of the threads in a core, or free whole cores."+recreate)
	case rejection.Reason == "UnexpectedAdmissionError":
		e = explainFailedAllocation(rejection.Message)
		e.NextStep += recreate
	case rejection.Reason == "Evicted":
		e = Advise("The node was under pressure, and admitted no such pod until that passed.", "Clear the condition that the message names."+recreate)
	case rejection.Reason == "NodeShutdown":
		e = Advise("The node was shutting down.", "Wait for the node to return, or use another."+recreate)
	case rejection.Reason == "EmptyPodSharedPoolError":
		e = Advise("The containers with exclusive resources take the pod's whole assignment, and leave nothing for the others.",
			"Raise the pod-level request, or lower those containers'."+recreate)
	default:
		e = Advise("The kubelet refused to admit the pod.", "Clear what its message names."+recreate)
	}
	e.Message = Clip(rejection.Message, MaxMessageRunes)
	return e
}

// explainFailedAllocation tells by the kubelet's message who failed. A plugin's own words can be any, so it comes first.
func explainFailedAllocation(message string) snapshot.Explanation {
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
	}
	switch {
	case mentions("rpc error", "rpc failed", "endpoint ", "no containers return", "unknown Device Plugin"):
		return Advise("The kubelet's call to a device plugin failed.", "Check that the plugin is running, and read its log.")
	case mentions("failed to represent quantity"):
		return Advise("The pod asks for memory that is no whole number of bytes, as 1.1Gi is not, and the Static memory manager refuses that.",
			"Give the size in whole Mi, such as 1126Mi.")
	case mentions("[memorymanager]"):
		return Advise("The memory manager found no NUMA nodes on which to pin the pod's memory.", "Move the pods that are in the way, or ask for less.")
	case mentions("not enough cpus", "failed to allocate cpus"):
		return Advise("The CPU manager had too few CPUs left to pin.", "Move the pods that are in the way, or ask for less.")
	case mentions("number of devices unavailable"):
		return Advise("Too few of the devices that the pod asks for were free and healthy.",
			"Free some, or ask for fewer. If some are unhealthy, their plugin's log says why.")
	case mentions("device"):
		return Advise("The device manager could not allocate what the pod asks for.",
			"Check that the device's plugin is running and the device is healthy. After a reboot it may not have registered yet.")
	default:
		return Advise("The kubelet failed while it admitted the pod.", "Look for its message in the kubelet's log.")
	}
}
