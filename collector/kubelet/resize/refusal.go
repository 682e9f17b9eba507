// Package resize says what the API server, the scheduler and the kubelet do with a new size for a running pod.
package resize

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// Refusal says in a phrase why the API server's validation would refuse to change a pod's desired sizes to others. It
// is empty if none of these rules does; a quota, a LimitRange or a webhook still may. The kubelet's release stands in
// for the API server's. It follows ValidatePodResize in pkg/apis/core/validation/validation.go.
func Refusal(asked sizes.Spec, kubelet release.Release) string {
	pod := asked.Pod
	now := sizes.Desired(pod)
	if pod.Status.Workload.Type == snapshot.WorkloadStaticPod {
		return "a static pod cannot be resized"
	}
	if refusal := sizeRefusal("the pod", now.Whole, asked.Whole); refusal != "" {
		return refusal
	}
	for i := range pod.Containers {
		if refusal := containerRefusal(&pod.Containers[i], asked.Containers[i], kubelet); refusal != "" {
			return refusal
		}
	}
	if before, after := now.QOSClass(), asked.QOSClass(); before != after {
		return fmt.Sprintf("the pod's QoS class would change from %s to %s", before, after)
	}
	for _, r := range snapshot.Resizables() {
		if refusal := cmp.Or(podRequestRefusal(asked, r.Request()), podLimitRefusal(now, asked, r.Limit(), kubelet)); refusal != "" {
			return refusal
		}
	}
	return ""
}

func sizeRefusal(whose string, now, asked snapshot.Size) string {
	for _, field := range snapshot.Fields() {
		if now[field].IsSet() && !asked[field].IsSet() {
			return fmt.Sprintf("the %s of %s cannot be removed", words.Setting(field.String()), whose)
		}
	}
	for _, r := range snapshot.Resizables() {
		request, limit := asked[r.Request()], asked[r.Limit()]
		if limit.IsSet() && request > limit {
			return fmt.Sprintf("the %s request of %s, %s, would be above its limit of %s",
				words.Resource(r.Name()), whose, words.Amount(r.Request(), request), words.Amount(r.Limit(), limit))
		}
	}
	return ""
}

func containerRefusal(container *snapshot.Container, asked snapshot.Size, kubelet release.Release) string {
	now := container.Sizes.Desired
	if asked == now {
		return ""
	}
	name := words.Name(container.Name)
	if container.Init && (kubelet.Lacks(release.ResizesInitContainers) || len(container.RestartsOn) > 0) {
		return "the init container " + name + " cannot be resized"
	}
	// This holds even if the limit in the spec was never in force.
	lowersMemoryLimit := asked[snapshot.MemoryLimit].IsBelow(now[snapshot.MemoryLimit])
	if lowersMemoryLimit && kubelet.Has(release.MemoryLimitFallsOnlyWithRestart) && !slices.Contains(container.RestartsOn, snapshot.ResourceMemory) {
		return "this release lowers the memory limit of " + name + " only with a resizePolicy of RestartContainer"
	}
	return sizeRefusal(name, now, asked)
}

func podRequestRefusal(asked sizes.Spec, field snapshot.Field) string {
	request := asked.Whole[field]
	if !request.IsSet() {
		return ""
	}
	needed := asked.OfContainers(field)
	if needed <= request {
		return ""
	}
	return fmt.Sprintf("the containers' %s requests would come to %s, above the pod's %s",
		words.Resource(field.Resource()), words.Amount(field, needed), words.Amount(field, request))
}

func podLimitRefusal(now, asked sizes.Spec, field snapshot.Field, kubelet release.Release) string {
	// A pod that broke the rule for sidecars and init containers before it was made may go on breaking it.
	isInitChecked := !kubelet.Lacks(release.SidecarLimitWithinPod) &&
		!hasLimitAbovePod(now, snapshot.CPULimit, true) && !hasLimitAbovePod(now, snapshot.MemoryLimit, true)
	if hasLimitAbovePod(asked, field, false) || (isInitChecked && hasLimitAbovePod(asked, field, true)) {
		return fmt.Sprintf("a container's %s limit would be above the pod's %s", words.Resource(field.Resource()), words.Amount(field, asked.Whole[field]))
	}
	return ""
}

// hasLimitAbovePod looks either among the sidecars and init containers, or among the others.
func hasLimitAbovePod(spec sizes.Spec, field snapshot.Field, amongInit bool) bool {
	limit := spec.Whole[field]
	if !limit.IsSet() {
		return false
	}
	for i, size := range spec.Containers {
		if container := &spec.Pod.Containers[i]; (container.Init || container.Sidecar) == amongInit && size[field] > limit {
			return true
		}
	}
	return amongInit && slices.ContainsFunc(spec.Pod.Requests.FinishedInit, func(init snapshot.FinishedInit) bool { return init.Largest[field] > limit })
}
