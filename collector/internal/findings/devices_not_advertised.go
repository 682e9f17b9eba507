package findings

import (
	"fmt"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// UnadvertisedDevices finds the resources of which the kubelet has more healthy devices than the scheduler is told.
func (n *node) UnadvertisedDevices() (found []suspect) {
	if !n.Node.Fresh || n.State.Allocatable == nil {
		return nil
	}
	for _, group := range n.State.Allocatable.Devices {
		advertised := n.Node.Value.Allocatable.Of(group.Resource)
		if int64(len(group.Devices)) <= advertised {
			continue
		}
		found = append(found, suspect{restsOnNode: true, Finding: ofNode(group.Resource, snapshot.Finding{
			Kind: snapshot.KindDevicesNotAdvertised, Resource: group.Resource, Title: "has devices that the Node does not advertise",
			Explanation: words.Advise(
				fmt.Sprintf("The kubelet offers %s, and the Node's allocatable says %d. The scheduler sends no pod for the rest.", words.Counted(len(group.Devices), "device"), advertised),
				"Look in the kubelet's log for failed updates of the Node's status, and for whatever else writes that status. Restarting the device plugin's pod makes it register again."),
		})})
	}
	return found
}
