package advice_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	resourcehelper "k8s.io/component-helpers/resource"
)

// patched applies a kubectl line as the API server does.
func patched(spec *corev1.PodSpec, line string) (*corev1.PodSpec, error) {
	_, patch, _ := strings.Cut(line, " -p ")
	before, err := json.Marshal(corev1.Pod{Spec: *spec})
	if err != nil {
		return nil, err
	}
	after, err := strategicpatch.StrategicMergePatch(before, []byte(strings.Trim(patch, "'")), corev1.Pod{})
	if err != nil {
		return nil, err
	}
	var pod corev1.Pod
	return &pod.Spec, json.Unmarshal(after, &pod)
}

// sizesOf returns the sizes of each container and, under "", those of the pod where it has them.
func sizesOf(spec *corev1.PodSpec) map[string]*corev1.ResourceRequirements {
	sizes := map[string]*corev1.ResourceRequirements{}
	if spec.Resources != nil {
		sizes[""] = spec.Resources
	}
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			sizes[containers[i].Name] = &containers[i].Resources
		}
	}
	return sizes
}

func classOf(spec *corev1.PodSpec) corev1.PodQOSClass {
	anySet, allEqual := false, true
	for container, size := range sizesOf(spec) {
		for _, name := range names() {
			if request, limit := amount(size.Requests, name), amount(size.Limits, name); spec.Resources == nil || container == "" {
				anySet, allEqual = anySet || request+limit > 0, allEqual && limit > 0 && limit == request
			}
		}
	}
	switch {
	case !anySet:
		return corev1.PodQOSBestEffort
	case allEqual:
		return corev1.PodQOSGuaranteed
	default:
		return corev1.PodQOSBurstable
	}
}

// refusal follows ValidatePodResize and validatePodResourceConsistency of Kubernetes 1.38. It is nil for a valid resize.
func refusal(from, to *corev1.PodSpec) error {
	before, after := sizesOf(from), sizesOf(to)
	if len(before) != len(after) || classOf(from) != classOf(to) {
		return fmt.Errorf("%d containers of a %s pod become %d of a %s one", len(before), classOf(from), len(after), classOf(to))
	}
	for _, name := range names() {
		for container, size := range after {
			request, limit := amount(size.Requests, name), amount(size.Limits, name)
			if (request == 0 && amount(before[container].Requests, name) > 0) || (limit == 0 && amount(before[container].Limits, name) > 0) {
				return fmt.Errorf("%s is removed from %q", name, container)
			}
			if limit > 0 && request > limit {
				return fmt.Errorf("the %s request of %q is above its limit", name, container)
			}
		}
		if to.Resources == nil {
			continue
		}
		request, limit := amount(to.Resources.Requests, name), amount(to.Resources.Limits, name)
		if request > 0 && request < amount(resourcehelper.AggregateContainerRequests(&corev1.Pod{Spec: *to}, resourcehelper.PodResourcesOptions{}), name) {
			return fmt.Errorf("the pod's %s request is below its containers'", name)
		}
		for _, container := range slices.Concat(to.InitContainers, to.Containers) {
			if limit > 0 && amount(container.Resources.Limits, name) > limit {
				return fmt.Errorf("the %s limit of %s is above the pod's", name, container.Name)
			}
		}
	}
	return nil
}

// ratio is what a LimitRange bounds. It is 0 where there is no limit or no request.
func ratio(size *corev1.ResourceRequirements, name corev1.ResourceName) *big.Rat {
	if amount(size.Requests, name) == 0 {
		return new(big.Rat)
	}
	return big.NewRat(amount(size.Limits, name), amount(size.Requests, name))
}

// totalsOf is what a LimitRange of the type Pod looks at.
func totalsOf(spec *corev1.PodSpec) *corev1.ResourceRequirements {
	pod, options := &corev1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
	return &corev1.ResourceRequirements{Requests: resourcehelper.PodRequests(pod, options), Limits: resourcehelper.PodLimits(pod, options)}
}
