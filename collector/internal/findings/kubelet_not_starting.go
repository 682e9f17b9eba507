package findings

import (
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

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
	return []suspect{{Finding: ofNode("kubelet", snapshot.Finding{
		Kind: snapshot.KindKubeletNotStarting, Title: "is not starting",
		Explanation: words.Advise(summary+" Meanwhile no pod is started, stopped or resized.",
			"Read the end of the kubelet's log on the node, as with `journalctl -u kubelet`. If it names a state file, undo the last change to "+
				"the kubelet's configuration, or drain the node and move that file aside."),
	})}}
}
