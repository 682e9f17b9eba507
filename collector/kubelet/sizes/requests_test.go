package sizes

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func cpus(text string) corev1.ResourceList {
	if text == "" {
		return nil
	}
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(text)}
}

// cpuPod has one container, and is given by its CPU requests. An empty one is left out.
type cpuPod struct {
	desired, allocated, inForce         string
	whole, wholeAllocated, wholeInForce string
	overhead                            string
	hasClaim                            bool
}

func (c cpuPod) build() *corev1.Pod {
	pod := &corev1.Pod{
		Spec: corev1.PodSpec{
			Overhead:   cpus(c.overhead),
			Containers: []corev1.Container{{Name: "app", Resources: corev1.ResourceRequirements{Requests: cpus(c.desired)}}},
		},
		Status: corev1.PodStatus{AllocatedResources: cpus(c.wholeAllocated), Resources: &corev1.ResourceRequirements{Requests: cpus(c.wholeInForce)}},
	}
	if c.inForce != "" {
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{
			{Name: "app", AllocatedResources: cpus(c.allocated), Resources: &corev1.ResourceRequirements{Requests: cpus(c.inForce)}},
		}
	}
	if c.whole != "" {
		pod.Spec.Resources = &corev1.ResourceRequirements{Requests: cpus(c.whole)}
	}
	if c.hasClaim {
		pod.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "cores"}}
	}
	return pod
}

func TestAPodsRequests(t *testing.T) {
	for name, test := range map[string]struct {
		pod                          cpuPod
		desired, counted, fromClaims int64
	}{
		"not yet admitted":            {cpuPod{desired: "1"}, 1000, 1000, 0},
		"a deferred rise":             {cpuPod{desired: "4", allocated: "1", inForce: "1"}, 4000, 1000, 0},
		"a cut that is held back":     {cpuPod{desired: "1", allocated: "1", inForce: "4"}, 1000, 4000, 0},
		"no allocation in the status": {cpuPod{desired: "4", inForce: "1"}, 4000, 1000, 0},
		"overhead":                    {cpuPod{desired: "1", allocated: "1", inForce: "1", overhead: "250m", wholeAllocated: "1250m"}, 1250, 1250, 0},
		"a claim":                     {cpuPod{desired: "1", allocated: "1", inForce: "1", wholeAllocated: "7", hasClaim: true}, 7000, 7000, 6000},
		"a claim in the cgroup too":   {cpuPod{desired: "1", allocated: "1", inForce: "7", wholeAllocated: "7", hasClaim: true}, 7000, 7000, 6000},
		"a claim and a deferred rise": {cpuPod{desired: "5", allocated: "1", inForce: "1", wholeAllocated: "7", hasClaim: true}, 11000, 7000, 6000},
		"a claim and overhead":        {cpuPod{desired: "1", allocated: "1", inForce: "1", overhead: "1", wholeAllocated: "8", hasClaim: true}, 8000, 8000, 6000},
		"a claim for a GPU":           {cpuPod{desired: "1", allocated: "1", inForce: "1", wholeAllocated: "1", hasClaim: true}, 1000, 1000, 0},
		"a claim within a pod-level request": {
			cpuPod{desired: "1", allocated: "1", inForce: "1", whole: "8", wholeAllocated: "8", hasClaim: true}, 8000, 8000, 0,
		},
		"a deferred pod-level rise":         {cpuPod{whole: "8", wholeAllocated: "3", overhead: "1"}, 9000, 3000, 0},
		"a pod-level cut that is held back": {cpuPod{whole: "2", wholeAllocated: "2", wholeInForce: "5"}, 2000, 5000, 0},
	} {
		got := Requests(test.pod.build())
		if got.Desired.Of("cpu") != test.desired || got.Counted.Of("cpu") != test.counted || got.FromClaims.Of("cpu") != test.fromClaims {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
