package admission

import "github.com/podresources/podresources-exporter/collector/snapshot"

// Ask is what one container asks of one resource, in millicores, bytes or devices.
type Ask struct {
	snapshot.Quantity
	// Container is nil for the pod as a whole.
	Container *Container
	// WhyNotPinned is empty where one of the kubelet's managers hands it out.
	WhyNotPinned string
}

// Asks lists what a pod asks for, in the order in which the kubelet takes its containers.
func Asks(snap *snapshot.Snapshot, pod *Pod) (asks []Ask) {
	m := newMachine(snap, pod)
	for _, request := range requestsOf(pod.podLevel) {
		asks = append(asks, Ask{Quantity: request, WhyNotPinned: notForThisPod})
	}
	for i := range pod.containers {
		for _, request := range pod.containers[i].requests {
			if request.Amount > 0 {
				asks = append(asks, Ask{request, &pod.containers[i], m.whyNotPinned(request)})
			}
		}
	}
	return asks
}

const notForThisPod = "not pinned for this pod"

func (m *machine) whyNotPinned(request snapshot.Quantity) string {
	switch isDevice := snapshot.IsDevice(request.Resource); {
	case !isDevice && !m.pod.mayPin(request):
		return notForThisPod
	case m.manages(request.Resource):
		return ""
	case m.Allocatable == nil:
		return "unknown"
	case isDevice:
		return "no device plugin offers any"
	default:
		return "not pinned on this node"
	}
}
