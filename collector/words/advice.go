package words

import "github.com/podresources/podresources-exporter/collector/snapshot"

// Advise returns an explanation with no message of the kubelet's.
func Advise(summary, nextStep string) snapshot.Explanation {
	return snapshot.Explanation{Summary: summary, NextStep: nextStep}
}

const recreateAtNewSize = "Set the size back, and recreate the pod at the new size."

// ExplainState explains one state of a resize.
func ExplainState(resize *snapshot.Resize, state snapshot.ResizeState) snapshot.Explanation {
	var e snapshot.Explanation
	switch state.Name {
	case snapshot.Proposed:
		e = Advise("The kubelet has not yet answered this size.", "Wait: it usually answers within seconds.")
		if resize.Stuck {
			e.NextStep = "Check that the kubelet is running and can reach the API server."
		}
	case snapshot.InProgress:
		e = Advise("The kubelet has accepted the size, and has not finished applying it.", "Wait: it usually takes seconds.")
		if resize.Stuck {
			e.NextStep = "Look for this pod in the kubelet's and the container runtime's logs."
		}
	case snapshot.Deferred:
		e = explainDeferred(state, resize.Advice)
	case snapshot.Infeasible:
		e = explainInfeasible(state.Cause)
	case snapshot.Error:
		e = Advise("The kubelet accepted the size, but applying it failed. It keeps trying.",
			"Look for this pod in the kubelet's and the container runtime's logs, or set the size back.")
		if state.Cause == snapshot.CauseMemoryInUse {
			e = explainMemoryInUse(state, resize.Advice)
		}
	}
	if len(resize.Killed) > 0 && state.Name.IsBlocked() {
		e.Summary = "This is urgent: " + Names(resize.Killed) +
			" is being OOM-killed at the memory limit that this resize would raise. " + e.Summary
	}
	e.NextStep = autoscalerStepWhileBlocked(state, resize.Advice) + e.NextStep
	e.Message = Clip(state.Message, MaxMessageRunes)
	return e
}

func explainInfeasible(cause snapshot.Cause) snapshot.Explanation {
	const final = " The kubelet will not retry."
	switch cause {
	case snapshot.CauseNodeCapacity:
		return Advise("The pod asks for more than this node has, even when empty."+final,
			"Ask for less, or recreate the pod on a larger node.")
	case snapshot.CauseStaticCPUPolicy:
		return Advise("The static CPU manager policy rules out this resize of a Guaranteed pod."+final, recreateAtNewSize)
	case snapshot.CauseStaticMemoryPolicy:
		return Advise("The static memory manager policy rules out this resize of a Guaranteed pod."+final, recreateAtNewSize)
	case snapshot.CauseSwap:
		return Advise("The memory of a container that can swap is not resized in place."+final,
			"Recreate the pod at the new size. With a memory resizePolicy of RestartContainer, later resizes work.")
	case snapshot.CauseUnsupported:
		return Advise("This node does not support this kind of resize, or has its feature gate off."+final, recreateAtNewSize)
	case snapshot.CauseUnknown:
		return Advise("The resize was refused, and this kubelet does not say why."+final,
			"Ask for less if the size is beyond the node's allocatable. Otherwise recreate the pod at the new size.")
	default:
		return Advise("The resize was refused."+final, recreateAtNewSize)
	}
}

// ExplainResize gives one explanation for each state, or one for a resize that is between states.
func ExplainResize(resize *snapshot.Resize) []snapshot.Explanation {
	if len(resize.States) == 0 {
		return []snapshot.Explanation{Advise("The kubelet reports nothing pending. The resize closes once its sizes have agreed for a few seconds.",
			"Look again in a moment. If it stays open, see which stage differs in `inspect NAMESPACE/POD`.")}
	}
	var explanations []snapshot.Explanation
	for _, state := range resize.States {
		explanations = append(explanations, ExplainState(resize, state))
	}
	return explanations
}

// ReplaceStateFile is the remedy for a state file that the kubelet will not start on.
const ReplaceStateFile = "Drain the node, or only cordon it if the kubelet is down. Then stop the kubelet, move the file aside and start the kubelet, which writes a new one."

// ExplainRefusal takes a phrase that says what is wrong with an intact state file.
func ExplainRefusal(because string) snapshot.Explanation {
	return Advise("The file is intact, but the kubelet will refuse it at its next start: "+because+".", ReplaceStateFile)
}

// ExplainCheckpoint says nothing of a file that is ok.
func ExplainCheckpoint(checkpoint snapshot.Checkpoint) snapshot.Explanation {
	because := "."
	if checkpoint.Problem != "" {
		because = ": " + checkpoint.Problem + "."
	}
	if checkpoint.Refusal != "" {
		return ExplainRefusal(checkpoint.Refusal)
	}
	switch checkpoint.State {
	case snapshot.CheckpointUnreadable:
		return Advise("The file could not be read"+because+" That is no sign of damage.", "Check the node's disk, and that this is a regular file.")
	case snapshot.CheckpointCorrupt:
		if checkpoint.Layout == "device manager" {
			return Advise("The file is damaged"+because+" At its next start the kubelet forgets who holds each device.",
				"Drain the node before the kubelet restarts, and then restart the device plugins.")
		}
		return Advise("The file is damaged"+because+" A kubelet does not start on a damaged state file that it uses.",
			ReplaceStateFile)
	case snapshot.CheckpointUnsupported:
		return Advise("This version of the exporter cannot read the file"+because,
			"Upgrade the exporter. If the kubelet was downgraded and does not start, cordon the node and move the file aside.")
	case snapshot.CheckpointUnverified:
		return Advise("The checksum could not be verified. In this layout an intact file can fail it, so that is no sign of damage.",
			"Nothing, if the kubelet starts. If it stops on this file, cordon the node and move the file aside.")
	case snapshot.CheckpointDenied:
		return Advise("The file may not be read"+because, "Run as root: the kubelet's files are for root alone.")
	case snapshot.CheckpointAbsent:
		return Advise("There is no such file, which is normal until the kubelet has something to keep in it.", "")
	default:
		return snapshot.Explanation{}
	}
}
