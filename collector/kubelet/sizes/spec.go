package sizes

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Spec is one set of sizes for a pod that has Requests, such as the desired ones, or those after a patch.
type Spec struct {
	Pod *snapshot.Pod
	// Whole is the pod-level size. Containers has one for each of Pod.Containers.
	Whole      snapshot.Size
	Containers []snapshot.Size
}

// Desired returns the sizes in a pod's spec.
func Desired(pod *snapshot.Pod) Spec {
	spec := Spec{Pod: pod, Whole: pod.Sizes.Desired, Containers: make([]snapshot.Size, len(pod.Containers))}
	for i := range pod.Containers {
		spec.Containers[i] = pod.Containers[i].Sizes.Desired
	}
	return spec
}

// InForce returns the sizes that a pod has.
func InForce(pod *snapshot.Pod) Spec {
	whole := WholePart(pod)
	spec := Spec{Pod: pod, Whole: whole.SizeInForce(), Containers: make([]snapshot.Size, len(pod.Containers))}
	for i := range pod.Containers {
		part := ContainerPart(pod, &pod.Containers[i])
		spec.Containers[i] = part.SizeInForce()
	}
	return spec
}

// Equal reports whether two specs have the same sizes.
func (s Spec) Equal(other Spec) bool {
	return s.Whole == other.Whole && slices.Equal(s.Containers, other.Containers)
}

// HasPodLevelSize reports whether the pod as a whole has a request or limit.
func (s Spec) HasPodLevelSize() bool { return s.Whole.HasAmount() }

// Total returns the pod-level request or limit, else the containers' total.
func (s Spec) Total(field snapshot.Field) snapshot.Amount {
	if s.Whole[field].IsSet() {
		return s.Whole[field]
	}
	return s.OfContainers(field)
}

// OfContainers adds up as k8s.io/component-helpers/resource does: each init container runs beside the sidecars before
// it, and the rest together.
func (s Spec) OfContainers(field snapshot.Field) snapshot.Amount {
	var sidecars, regular, peak snapshot.Amount
	finished := s.Pod.Requests.FinishedInit
	sidecarsPassed := 0
	for i, size := range s.Containers {
		if len(finished) > 0 && finished[0].SidecarsBefore == sidecarsPassed {
			peak = max(peak, sidecars+finished[0].Largest[field])
			finished = finished[1:]
		}
		amount := max(size[field], 0)
		switch container := &s.Pod.Containers[i]; {
		case container.Sidecar:
			sidecars += amount
			sidecarsPassed++
		case container.Init:
			peak = max(peak, sidecars+amount)
		default:
			regular += amount
		}
	}
	return max(peak, sidecars+regular)
}

// Surcharge returns what the node counts for a request beyond its Total: overhead, and what claims bring.
func (s Spec) Surcharge(request snapshot.Field) int64 {
	overhead := s.Pod.Requests.Overhead.Of(request.Resource())
	if s.Whole[request].IsSet() {
		return overhead
	}
	return overhead + s.Pod.Requests.FromClaims.Of(request.Resource())
}

// Footprint returns how much of a request the pod needs of its node.
func (s Spec) Footprint(request snapshot.Field) int64 {
	return int64(s.Total(request)) + s.Surcharge(request)
}

// The QoS classes.
const (
	Guaranteed = "Guaranteed"
	Burstable  = "Burstable"
	BestEffort = "BestEffort"
)

// QOSClass follows pkg/apis/core/v1/helper/qos.
func (s Spec) QOSClass() string {
	if IsGuaranteed(s.Whole) {
		return Guaranteed
	}
	if s.HasPodLevelSize() {
		return Burstable
	}
	isGuaranteed := true
	hasAmount := false
	for _, size := range s.Containers {
		isGuaranteed = isGuaranteed && IsGuaranteed(size)
		hasAmount = hasAmount || size.HasAmount()
	}
	for _, init := range s.Pod.Requests.FinishedInit {
		isGuaranteed = isGuaranteed && init.Guaranteed && IsGuaranteed(init.Largest)
		hasAmount = hasAmount || init.Largest.HasAmount()
	}
	switch {
	case !hasAmount:
		return BestEffort
	case isGuaranteed:
		return Guaranteed
	default:
		return Burstable
	}
}

// IsGuaranteed reports whether a size has limits of CPU and memory, and requests that equal them.
func IsGuaranteed(size snapshot.Size) bool {
	cpu, memory := size[snapshot.CPULimit], size[snapshot.MemoryLimit]
	return cpu.IsSet() && cpu == size[snapshot.CPURequest] && memory.IsSet() && memory == size[snapshot.MemoryRequest]
}
