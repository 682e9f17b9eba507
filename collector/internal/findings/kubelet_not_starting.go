package findings

import (
	"cmp"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

const kubeletSubject = "kubelet"

// KubeletNotStarting finds a kubelet that exits at each start. It opens its socket first, and answers with empty lists.
func (n *node) KubeletNotStarting() []suspect {
	var summary string
	switch {
	case n.Kubelet.KeepsRestarting:
		summary = "The kubelet has replaced its socket four times in two minutes, so it exits soon after each start."
	case n.Kubelet.ListsNoPod:
		summary = "The kubelet lists no pod although some are running, so it has not finished starting."
	default:
		return nil
	}
	cause, nextStep := n.explainFailedStart()
	return []suspect{{Finding: ofNode(kubeletSubject, snapshot.Finding{
		Kind: snapshot.KindKubeletNotStarting, Title: "is not starting",
		Explanation: words.Advise(summary+" Meanwhile no pod is started, stopped or resized."+cause, nextStep),
	})}}
}

// explainFailedStart returns the cause, after a space, where the kubelet's files show one.
func (n *node) explainFailedStart() (cause, nextStep string) {
	const readLog = "Read the end of the kubelet's log on the node, as with `journalctl -u kubelet`."
	if config := n.Config.Value; config != nil && config.File.StopsTheKubelet() {
		return " Its config.yaml cannot be read: " + config.File.Undecodable + ".", "Correct config.yaml in the kubelet's root. " + readLog
	}
	next := n.atNextStart()
	if faults := next.ConfigFaults(); len(faults) > 0 {
		fault := explainConfigFault(faults[0])
		return " " + fault.Summary, fault.NextStep
	}
	if refused := n.RefusedStates(); len(refused) > 0 {
		return " The cause is " + refused[0].Subject + ". " + refused[0].Summary, refused[0].NextStep
	}
	for _, state := range cmp.Or(n.Files.Value, &polldata.Files{}) {
		if state != nil && state.State == snapshot.CheckpointCorrupt {
			return " Its state file " + state.File + " is damaged.", words.ReplaceStateFile
		}
	}
	// A flag may have overridden the file until now.
	next.Config.AtStart = nil
	next.Config.EverSet = next.Config.Settings
	if faults := next.ConfigFaults(); len(faults) > 0 {
		return "", readLog + " Check also that a flag still overrides config.yaml, which does not suit " + faults[0].StateFile + ": " + faults[0].Because + "."
	}
	return "", readLog + " If it names a state file, undo the last change to the kubelet's configuration, or cordon the node and move that file aside."
}
