package report

import (
	"fmt"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// explanation says what happened and what to do about it.
type explanation struct {
	Summary string `json:"summary"`
	// Message is the kubelet's own.
	Message  string `json:"message,omitempty"`
	NextStep string `json:"nextStep,omitempty"`
}

func advise(summary, nextStep string) explanation {
	return explanation{Summary: summary, NextStep: nextStep}
}

const recreateAtNewSize = "Set the size back, and recreate the pod at the new size."

func explainState(state snapshot.ResizeState, stuck bool) explanation {
	var e explanation
	switch state.Name {
	case snapshot.Proposed:
		e = advise("The kubelet has not yet answered this size.", "Wait: it usually answers within seconds.")
		if stuck {
			e.NextStep = "Check that the kubelet is running and can reach the API server."
		}
	case snapshot.InProgress:
		e = advise("The kubelet has accepted the size, and has not finished applying it.", "Wait: it usually takes seconds.")
		if stuck {
			e.NextStep = "Look for this pod in the kubelet's and the container runtime's logs. Recreating the pod also applies the size."
		}
	case snapshot.Deferred:
		e = explainDeferred(state)
	case snapshot.Infeasible:
		e = explainInfeasible(state.Cause)
	case snapshot.Error:
		e = advise("The kubelet accepted the size, but applying it failed. It keeps trying.",
			"Look for this pod in the kubelet's and the container runtime's logs, or set the size back.")
		if state.Cause == snapshot.CauseMemoryInUse {
			e = advise("The new memory limit is below what is in use, so the kubelet holds it back and keeps trying.",
				"Make the workload release memory, or raise the limit above its use.")
		}
	}
	e.Message = clip(state.Message, maxMessageRunes)
	return e
}

func explainDeferred(state snapshot.ResizeState) explanation {
	const retries = " The kubelet retries by itself."
	switch state.Cause {
	case snapshot.CauseCPU, snapshot.CauseMemory:
		what := strings.Replace(string(state.Cause), "cpu", "CPU", 1)
		summary := fmt.Sprintf("Other pods' requests leave too little %s on the node", what)
		if state.Shortfall.Amount > 0 {
			summary += ": it is short by " + quantityText(state.Shortfall)
		}
		return advise(summary+".", fmt.Sprintf("Move or shrink other pods to free %s requests, or ask for less.", what)+retries)
	case snapshot.CauseUnknown:
		return advise("The node has no room for the new size now. This kubelet does not say what it lacks.",
			"Compare requests with allocatable in `kubectl describe node`, then free some or ask for less."+retries)
	default:
		return advise("The kubelet cannot admit the new size now.", "Clear what its message names, or set the size back."+retries)
	}
}

func explainInfeasible(cause snapshot.Cause) explanation {
	const final = " The kubelet will not retry."
	switch cause {
	case snapshot.CauseNodeCapacity:
		return advise("The pod asks for more than this node has, even when empty."+final,
			"Ask for less, or recreate the pod on a larger node.")
	case snapshot.CauseStaticCPUPolicy:
		return advise("The static CPU manager policy rules out this resize of a Guaranteed pod."+final, recreateAtNewSize)
	case snapshot.CauseStaticMemoryPolicy:
		return advise("The static memory manager policy rules out this resize of a Guaranteed pod."+final, recreateAtNewSize)
	case snapshot.CauseSwap:
		return advise("The memory of a container that can swap is not resized in place."+final,
			"Recreate the pod at the new size. With a memory resizePolicy of RestartContainer, later resizes work.")
	case snapshot.CauseUnsupported:
		return advise("This node does not support this kind of resize, or has its feature gate off."+final, recreateAtNewSize)
	case snapshot.CauseUnknown:
		return advise("The resize was refused, and this kubelet does not say why."+final,
			"Ask for less if the size is beyond the node's allocatable. Otherwise recreate the pod at the new size.")
	default:
		return advise("The resize was refused."+final, recreateAtNewSize)
	}
}

// explainResize gives one explanation for each state, or one for a resize that is between states.
func explainResize(resize *snapshot.Resize) []explanation {
	if len(resize.States) == 0 {
		return []explanation{advise("The kubelet reports nothing pending. The resize closes once its sizes have agreed for a few seconds.",
			"Look again in a moment. If it stays open, see which stage differs in `inspect NAMESPACE/POD`.")}
	}
	var explanations []explanation
	for _, state := range resize.States {
		explanations = append(explanations, explainState(state, resize.Stuck))
	}
	return explanations
}

func explainRejection(rejection snapshot.Rejection) explanation {
	const recreate = " A rejected pod is never retried, so delete it and create it again."
	var e explanation
	switch lacking, isOutOf := strings.CutPrefix(rejection.Reason, "OutOf"); {
	case isOutOf:
		e = advise(fmt.Sprintf("The node had too little left of %q.", clip(lacking, maxNameRunes)),
			"Free some, ask for less, or let the scheduler choose another node."+recreate)
	case rejection.Reason == "TopologyAffinityError":
		e = advise("What the pod asks for could not be aligned on NUMA nodes as the topology manager's policy demands. "+
			"The scheduler sees only the node's totals.",
			"Free enough on one NUMA node, ask for less, or use another node."+recreate)
	case rejection.Reason == "SMTAlignmentError":
		e = advise("The CPU manager hands out whole physical cores only. The request is not a whole number of them, or too few were free.",
			"Ask for a multiple of the threads in a core, or free whole cores."+recreate)
	case rejection.Reason == "UnexpectedAdmissionError":
		e = advise("The CPU, memory or device manager could not allocate what the pod asks for.",
			"If the message names a device, check that its plugin is running and the device is healthy."+recreate)
	case rejection.Reason == "EmptyPodSharedPoolError":
		e = advise("The containers with exclusive resources take the pod's whole assignment, and leave nothing for the others.",
			"Raise the pod-level request, or lower those containers'."+recreate)
	default:
		e = advise("The kubelet refused to admit the pod.", "Clear what its message names."+recreate)
	}
	e.Message = clip(rejection.Message, maxMessageRunes)
	return e
}

// explainCheckpoint says nothing of a file that is ok.
func explainCheckpoint(checkpoint snapshot.Checkpoint) explanation {
	because := "."
	if checkpoint.Problem != "" {
		because = ": " + checkpoint.Problem + "."
	}
	switch checkpoint.State {
	case snapshot.CheckpointCorrupt:
		return advise("The file is damaged"+because+" A kubelet does not start on a damaged state file that it uses.",
			"Drain the node, stop the kubelet, move the file aside and start the kubelet, which writes a new one.")
	case snapshot.CheckpointUnsupported:
		return advise("This version of the exporter cannot read the file"+because,
			"Upgrade the exporter. If the kubelet was downgraded and does not start, drain the node and move the file aside.")
	case snapshot.CheckpointUnverified:
		return advise("The checksum could not be verified. In this layout an intact file can fail it, so that is no sign of damage.",
			"Nothing, if the kubelet starts. If it stops on this file, drain the node and move the file aside.")
	case snapshot.CheckpointDenied:
		return advise("The file may not be read"+because, "Run as root: the kubelet's files are for root alone.")
	case snapshot.CheckpointAbsent:
		return advise("There is no such file, which is normal until the kubelet has something to keep in it.", "")
	default:
		return explanation{}
	}
}
