package admission

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Ask is what one container asks of one resource, in millicores, bytes or devices.
type Ask struct {
	snapshot.Quantity
	// Container is nil for the pod as a whole.
	Container *snapshot.Container
	// WhyNotPinned is empty where the kubelet would take it from a NUMA node.
	WhyNotPinned string
	// ShortOn has the NUMA nodes that have less free than that.
	ShortOn snapshot.IDSet
}

// Asks lists what a pod asks for, in the order in which the kubelet takes its containers.
func Asks(state *snapshot.State, pod *snapshot.Pod) []Ask { return newMachine(state, false).asks(pod) }

func (m *machine) asks(pod *snapshot.Pod) (asks []Ask) {
	add := func(container *snapshot.Container, size snapshot.Size, others []snapshot.Quantity) {
		for _, quantity := range append([]snapshot.Quantity{
			{Resource: snapshot.ResourceCPU, Amount: int64(size[snapshot.CPURequest])}, {Resource: snapshot.ResourceMemory, Amount: int64(size[snapshot.MemoryRequest])},
		}, others...) {
			if quantity.Amount <= 0 {
				continue
			}
			ask := Ask{Quantity: quantity, Container: container, WhyNotPinned: m.whyNotPinned(pod, quantity)}
			for _, node := range m.nodes {
				if free, known := m.freeOn(node, ask.Resource); ask.WhyNotPinned == "" && known && free < ask.Amount {
					ask.ShortOn = ask.ShortOn.With(snapshot.NewIDSet(node))
				}
			}
			asks = append(asks, ask)
		}
	}
	add(nil, pod.Sizes.Desired, nil)
	for i := range pod.Containers {
		add(&pod.Containers[i], pod.Containers[i].Sizes.Desired, pod.Containers[i].OtherRequests)
	}
	return asks
}

// The values of WhyNotPinned that a verdict depends on.
const (
	noPlugin       = "no device plugin offers any"
	pinningUnknown = "unknown"
)

func (m *machine) whyNotPinned(pod *snapshot.Pod, asked snapshot.Quantity) string {
	isDevice := snapshot.IsDevice(asked.Resource)
	switch {
	case !isDevice && (!pinsResources(pod) || (asked.Resource == snapshot.ResourceCPU && asked.Amount%1000 != 0)):
		return "not pinned for this pod"
	case m.manages(asked.Resource):
		return ""
	case m.state.Allocatable == nil:
		return pinningUnknown
	case isDevice:
		return noPlugin
	default:
		return "not pinned on this node"
	}
}

// pinsResources reports whether a pod is Guaranteed by its containers. The managers pass over pod-level resources.
func pinsResources(pod *snapshot.Pod) bool {
	return !slices.ContainsFunc(pod.Sizes.Desired[:], snapshot.Amount.IsSet) && !slices.ContainsFunc(pod.Containers, func(c snapshot.Container) bool {
		size := c.Sizes.Desired
		return !size[snapshot.CPULimit].IsSet() || size[snapshot.CPULimit] != size[snapshot.CPURequest] ||
			!size[snapshot.MemoryLimit].IsSet() || size[snapshot.MemoryLimit] != size[snapshot.MemoryRequest]
	})
}

// peak returns the most of each pinned resource that the containers have at once. An init container hands on its own.
func peak(pinned []Ask) (most snapshot.Quantities) {
	running := map[string]int64{}
	for _, ask := range pinned {
		atOnce := running[ask.Resource] + ask.Amount
		if !ask.Container.Init {
			running[ask.Resource] = atOnce
		}
		i := slices.IndexFunc(most, func(q snapshot.Quantity) bool { return q.Resource == ask.Resource })
		if i < 0 {
			i, most = len(most), append(most, ask.Quantity)
		}
		most[i].Amount = max(most[i].Amount, atOnce)
	}
	return most
}
