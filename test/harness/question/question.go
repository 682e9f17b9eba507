// Package question makes the pods that tests ask `fit` about.
package question

import (
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	"sigs.k8s.io/yaml"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
)

// OfSpec takes the fields of a pod's spec in YAML's flow style, and gives it the API server's default requests.
func OfSpec(t testing.TB, fields string) *admission.Pod {
	t.Helper()
	var spec corev1.PodSpec
	if err := yaml.UnmarshalStrict([]byte("{"+fields+"}"), &spec); err != nil {
		t.Fatal(err)
	}
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			defaultRequests(&containers[i].Resources, nil)
		}
	}
	if spec.Resources != nil {
		ofContainers := resourcehelper.AggregateContainerRequests(&corev1.Pod{Spec: spec}, resourcehelper.PodResourcesOptions{})
		defaultRequests(spec.Resources, ofContainers)
	}
	return new(admission.NewPod(&spec))
}

// OfArguments takes the command's arguments, such as "cpu=2".
func OfArguments(t testing.TB, arguments ...string) admission.Question {
	t.Helper()
	limits := slices.Clone(arguments)
	for i := range limits {
		limits[i] = strings.Replace(limits[i], "=", ": ", 1)
	}
	pod := OfSpec(t, "containers: [{name: main, resources: {limits: {"+strings.Join(limits, ", ")+"}}}]")
	pod.IgnoresTaints = true
	return admission.Question{Pods: []admission.Pod{*pod}}
}

func defaultRequests(resources *corev1.ResourceRequirements, ofContainers corev1.ResourceList) {
	requests := corev1.ResourceList{}
	maps.Copy(requests, resources.Limits)
	for name := range requests {
		if total, found := ofContainers[name]; found {
			requests[name] = total
		}
	}
	maps.Copy(requests, resources.Requests)
	resources.Requests = requests
}
