package resize

import (
	"fmt"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// checkFeasible follows handlePodResourcesResize in pkg/kubelet/allocation, which checks nothing for a spec that equals
// its allocation.
func (j *judge) checkFeasible() *outcome {
	if !isChanged(j.allocated, j.Asked) {
		return nil
	}
	if j.node.Config == nil {
		j.assume("The kubelet's configuration cannot be seen, so its feature gates are taken to be the defaults.")
	}
	return firstToStop(j.checkSupport, j.checkSwap, j.checkStaticPolicies, j.checkCapacity)
}

// checkAdmissible follows the admit handlers, which a resize passes as a new pod does.
func (j *judge) checkAdmissible() *outcome {
	if !isChanged(j.allocated, j.Asked) {
		return nil
	}
	return firstToStop(j.checkPressure, j.checkRoom, j.checkPlacement)
}

func (j *judge) checkSupport() *outcome {
	switch {
	case !isOn(j.node.Config, gateResize, true):
		return &outcome{Infeasible, snapshot.CauseUnsupported, "the kubelet has the feature gate " + gateResize + " off"}
	case !isSame(j.allocated.Whole, j.Asked.Whole) && !j.resizesPodLevelSizes():
		return &outcome{Infeasible, snapshot.CauseUnsupported, "this kubelet does not resize spec.resources"}
	case j.Asked.HasPodLevelSize() && j.Asked.QOSClass() == sizes.Guaranteed && isOn(j.node.Config, gatePodLevelManagers, false):
		return unknownGate(gatePodLevelManagers)
	default:
		return nil
	}
}

func unknownGate(gate string) *outcome {
	return unknown("the kubelet has the feature gate " + gate + " on, which is not modelled")
}

// isCritical follows IsCriticalPod in pkg/kubelet/types.
func isCritical(pod *snapshot.Pod) bool {
	const systemCritical = 2_000_000_000
	return pod.Status.Priority >= systemCritical || pod.Status.Workload.Type == snapshot.WorkloadStaticPod
}

// checkSwap follows disallowResizeForSwappableContainers in pkg/kubelet/allocation.
func (j *judge) checkSwap() *outcome {
	if !changes(j.allocated, j.Asked, snapshot.MemoryRequest) && !changes(j.allocated, j.Asked, snapshot.MemoryLimit) {
		return nil
	}
	if !maySwap(j.node) || j.Asked.QOSClass() != sizes.Burstable || isCritical(j.pod) {
		return nil
	}
	if isOn(j.node.Config, gateWorkloadSwap, false) {
		return unknownGate(gateWorkloadSwap)
	}
	if j.Asked.HasPodLevelSize() {
		return unknown("the node may swap, and what that means for a pod with spec.resources is not modelled")
	}
	for i := range j.pod.Containers {
		container, from, to := &j.pod.Containers[i], j.allocated.Containers[i], j.Asked.Containers[i]
		changesRequest := Differ(from[snapshot.MemoryRequest], to[snapshot.MemoryRequest])
		if !changesRequest || slices.Contains(container.RestartsOn, snapshot.ResourceMemory) || (!canSwap(from) && !canSwap(to)) {
			continue
		}
		if j.node.Config == nil {
			return unknown("the node has swap, and the kubelet's configuration, which says whether pods may use it, cannot be seen")
		}
		return &outcome{Infeasible, snapshot.CauseSwap, nameOf(container.Name) + " can swap, so its memory request changes only with a resizePolicy of RestartContainer"}
	}
	return nil
}

// maySwap tells whether containers may swap. Without the configuration, a Node that reports no swap is taken to allow none.
func maySwap(node *snapshot.State) bool {
	if node.Config != nil {
		return node.Config.SwapBehavior == "LimitedSwap"
	}
	return node.NodeSpec != nil && node.NodeSpec.HasSwap
}

// canSwap is for a container of a Burstable pod under LimitedSwap.
func canSwap(size snapshot.Size) bool {
	return Differ(size[snapshot.MemoryRequest], size[snapshot.MemoryLimit])
}

// checkStaticPolicies holds for every Guaranteed pod, also one that has nothing pinned.
func (j *judge) checkStaticPolicies() *outcome {
	if j.Asked.QOSClass() != sizes.Guaranteed {
		return nil
	}
	var isCPUStatic, isMemoryStatic bool
	switch {
	case j.node.Config != nil:
		isCPUStatic = j.node.Config.CPUPolicy == "static"
		isMemoryStatic = j.node.Config.MemoryPolicy == "Static"
	case j.node.Allocatable != nil: // only a static manager offers anything to pin
		isCPUStatic = !j.node.Allocatable.CPUs.IsEmpty()
		isMemoryStatic = len(j.node.Allocatable.Memory) > 0
	}
	if stopped := j.checkPolicy(snapshot.CPURequest, isCPUStatic, gateExclusiveCPUs, snapshot.CauseStaticCPUPolicy); stopped != nil {
		return stopped
	}
	return j.checkPolicy(snapshot.MemoryRequest, isMemoryStatic, gateExclusiveMemory, snapshot.CauseStaticMemoryPolicy)
}

// checkPolicy is for the CPU manager or the memory manager. The gate lifts its static policy's rule against resizes.
func (j *judge) checkPolicy(request snapshot.Field, isStatic bool, gate string, cause snapshot.Cause) *outcome {
	const reason = "the pod is Guaranteed, and the kubelet's %s manager policy %s"
	switch {
	case !j.kubelet.Has(release.StaticPolicyRefusesAnyResize) && !containersChange(j.allocated, j.Asked, request):
		return nil
	case j.node.Config == nil && j.node.Allocatable == nil:
		return unknown(fmt.Sprintf(reason, words.Resource(request.Resource()), "cannot be seen"))
	case !isStatic:
		return nil
	case isOn(j.node.Config, gate, false):
		return unknownGate(gate)
	default:
		return &outcome{Infeasible, cause, fmt.Sprintf(reason, words.Resource(request.Resource()), "is static")}
	}
}

// checkCapacity is the kubelet's, until the API server took it over.
func (j *judge) checkCapacity() *outcome {
	if j.kubelet.Has(release.APIServerChecksCapacity) {
		return nil
	}
	var doubt *outcome
	for _, request := range []snapshot.Field{snapshot.MemoryRequest, snapshot.CPURequest} {
		needs := j.Asked.Footprint(request)
		least, most := j.capacity(request)
		switch {
		case least == 0, needs <= least:
		case needs > most:
			return &outcome{Infeasible, snapshot.CauseNodeCapacity, j.aboveCapacity(request, least)}
		default:
			doubt = unknown(j.aboveCapacity(request, least) + ". It would never go through, and only the kubelet's configuration tells whether as deferred or as infeasible")
		}
	}
	return doubt
}

// capacity bounds the request above which a resize is infeasible. For memory that can be more than the Node's
// allocatable, by the eviction threshold and the huge pages.
func (j *judge) capacity(request snapshot.Field) (least, most int64) {
	allocatable := j.node.NodeAllocatable.Of(request.Resource())
	if request == snapshot.CPURequest || !j.kubelet.Has(release.CapacityIsLessOnlyReservations) {
		return allocatable, allocatable
	}
	whole := max(j.node.NodeCapacity.Of(snapshot.ResourceMemory), allocatable)
	if j.node.Config == nil {
		return allocatable, whole
	}
	exact := max(whole-j.node.Config.ReservedBytes, allocatable)
	return exact, exact
}

func (j *judge) aboveCapacity(request snapshot.Field, capacity int64) string {
	return fmt.Sprintf("the pod would request %s, and the whole node has %s for pods", roundedUp(request, j.Asked.Footprint(request)), roundedDown(request, capacity))
}

// checkPressure follows Admit in pkg/kubelet/eviction. Memory pressure alone keeps out only BestEffort pods.
func (j *judge) checkPressure() *outcome {
	for _, taint := range []string{corev1.TaintNodeDiskPressure, corev1.TaintNodePIDPressure} {
		if j.hasTaint(taint) && !isCritical(j.pod) {
			return &outcome{Deferred, snapshot.CauseOther, "the kubelet admits no resize while the node has the taint " + taint}
		}
	}
	return nil
}

// checkPlacement follows generalFilter in pkg/kubelet/lifecycle, which a pod passed when it started, and may no longer.
func (j *judge) checkPlacement() *outcome {
	if j.Placement == nil || j.node.NodeSpec == nil {
		return nil
	}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: j.Placement.NodeName, Labels: j.node.NodeSpec.Labels}}
	matches, err := nodeaffinity.NewRequiredNodeAffinity(j.Placement.NodeSelector, j.Placement.Affinity).Match(node)
	if err == nil && !matches {
		return &outcome{Deferred, snapshot.CauseOther, "the node's labels no longer match the pod's nodeSelector or node affinity"}
	}
	for _, listed := range j.node.NodeSpec.Taints {
		taint := corev1.Taint{Key: listed.Key, Value: listed.Value, Effect: corev1.TaintEffect(listed.Effect)}
		if taint.Effect == corev1.TaintEffectNoExecute && !schedulinghelpers.TolerationsTolerateTaint(logr.Discard(), j.Placement.Tolerations, &taint, true) {
			return &outcome{Deferred, snapshot.CauseOther, "the pod does not tolerate the node's taint " + words.Name(taint.Key)}
		}
	}
	return nil
}
