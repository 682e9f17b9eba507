package advice_test

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/podresources/podresources-exporter/collector/advice"
	"github.com/podresources/podresources-exporter/collector/internal/source/pods"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	cpu    = corev1.ResourceCPU
	memory = corev1.ResourceMemory
	mi     = 1 << 20
)

func names() []corev1.ResourceName { return []corev1.ResourceName{cpu, memory} }

func quantity(name corev1.ResourceName, amount int64) resource.Quantity {
	if name == cpu {
		return *resource.NewMilliQuantity(amount, resource.DecimalSI)
	}
	return *resource.NewQuantity(amount, resource.BinarySI)
}

// amount is in millicores or bytes, and 0 for what a list lacks.
func amount(list corev1.ResourceList, name corev1.ResourceName) int64 {
	if name == cpu {
		return list.Cpu().MilliValue()
	}
	return list.Memory().Value()
}

// list leaves out an amount of 0.
func list(millicores, bytes int64) corev1.ResourceList {
	all := corev1.ResourceList{}
	for name, amount := range map[corev1.ResourceName]int64{cpu: millicores, memory: bytes} {
		if amount > 0 {
			all[name] = quantity(name, amount)
		}
	}
	return all
}

func requestsOf(spec *corev1.PodSpec) corev1.ResourceList {
	return resourcehelper.PodRequests(&corev1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{})
}

func isSidecar(container *corev1.Container) bool { return container.RestartPolicy != nil }

// podOf returns a pod of a Deployment with the status that a kubelet gives it. Its init containers have finished.
func podOf(name string, desired, allocated, inForce *corev1.PodSpec) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, OwnerReferences: []metav1.OwnerReference{{Kind: "ReplicaSet", Name: name, Controller: new(true)}}},
		Spec:       *desired.DeepCopy(),
		Status:     corev1.PodStatus{Phase: corev1.PodRunning, StartTime: new(metav1.Unix(1, 0)), QOSClass: classOf(desired)},
	}
	statusOf := func(allocated, inForce *corev1.Container) corev1.ContainerStatus {
		return corev1.ContainerStatus{
			Name: allocated.Name, AllocatedResources: allocated.Resources.Requests, Resources: &inForce.Resources,
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}},
		}
	}
	for i := range desired.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, statusOf(&allocated.Containers[i], &inForce.Containers[i]))
	}
	for i := range desired.InitContainers {
		status := statusOf(&allocated.InitContainers[i], &inForce.InitContainers[i])
		if !isSidecar(&desired.InitContainers[i]) {
			status.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}
		}
		pod.Status.InitContainerStatuses = append(pod.Status.InitContainerStatuses, status)
	}
	if desired.Resources != nil {
		pod.Status.AllocatedResources = requestsOf(allocated)
		pod.Status.Resources = &corev1.ResourceRequirements{
			Requests: requestsOf(inForce), Limits: resourcehelper.PodLimits(&corev1.Pod{Spec: *inForce}, resourcehelper.PodResourcesOptions{}),
		}
	}
	return pod
}

func specOf(requests, limits corev1.ResourceList) *corev1.PodSpec {
	return &corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Resources: corev1.ResourceRequirements{Requests: requests, Limits: limits}}}}
}

func running(name string, requests corev1.ResourceList) *corev1.Pod {
	spec := specOf(requests, nil)
	return podOf(name, spec, spec, spec)
}

// growing returns a pod whose resize has been deferred since some second, by a kubelet that gives no figures.
func growing(name string, from, to corev1.ResourceList, since int64) *corev1.Pod {
	return deferred(podOf(name, specOf(to, nil), specOf(from, nil), specOf(from, nil)), since, "")
}

func deferred(pod *corev1.Pod, since int64, figures string) *corev1.Pod {
	return withCondition(pod, corev1.PodResizePending, corev1.PodReasonDeferred, "Node didn't have enough resource: cpu, "+figures, since)
}

func figures(requested, used, capacity int64) string {
	return fmt.Sprintf("requested: %d, used: %d, capacity: %d", requested, used, capacity)
}

func heldBack(pod *corev1.Pod) *corev1.Pod {
	const message = "cannot decrease memory limits: attempting to set pod memory limit (50331648) below current usage (83886080)"
	return withCondition(pod, corev1.PodResizeInProgress, corev1.PodReasonError, message, 1)
}

func withCondition(pod *corev1.Pod, kind corev1.PodConditionType, reason, message string, since int64) *corev1.Pod {
	pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{
		Type: kind, Status: corev1.ConditionTrue, Reason: reason, Message: message, LastTransitionTime: metav1.NewTime(time.Unix(since, 0)),
	})
	return pod
}

// stateOf keeps the pods in their order, and gives each the resize that its conditions tell.
func stateOf(millicores, bytes int64, all ...*corev1.Pod) *snapshot.State {
	state := &snapshot.State{
		HasPodStatus: true, KubeletVersion: "v1.36.3",
		NodeAllocatable: snapshot.Quantities{{Resource: "cpu", Amount: millicores}, {Resource: "memory", Amount: bytes}},
	}
	for _, pod := range all {
		trimmed := pods.Trim(pod).Publish()
		if trimmed.Status.Reported != nil {
			trimmed.Resize = &snapshot.Resize{States: trimmed.Status.Reported}
		}
		state.Pods = append(state.Pods, trimmed)
	}
	return state
}

// adviceForFirst returns empty advice where there is none.
func adviceForFirst(state *snapshot.State) *snapshot.ResizeAdvice {
	advice.Add(state)
	if given := state.Pods[0].Resize.Advice; given != nil {
		return given
	}
	return &snapshot.ResizeAdvice{}
}
