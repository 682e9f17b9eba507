// Package pods reads a node's pods: from the API server, from the kubelet's Pods API, or by name alone from the
// log directories.
package pods

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Trim keeps identity, sizes and status. Env values, arguments and all else go with the original.
func Trim(pod *corev1.Pod) *polldata.Pod {
	trimmed := &polldata.Pod{
		PodRef:   snapshot.PodRef{Namespace: input.Text(pod.Namespace), Name: input.Text(pod.Name), UID: input.Text(string(pod.UID))},
		NodeUID:  input.Text(cmp.Or(pod.Annotations[corev1.MirrorPodAnnotationKey], string(pod.UID))),
		Status:   trimStatus(pod),
		Eviction: memoryEviction(&pod.Status),
	}
	if trimmed.Status.Finished() && trimmed.Status.Rejection == nil {
		trimmed.Containers = killedContainers(pod)
		return trimmed
	}
	trimmed.Sizes = podLevelSizes(pod)
	trimmed.Requests = sizes.Requests(pod)
	trimmed.Containers = trimContainers(pod)
	trimmed.Controller = controllerOf(pod)
	trimmed.HasResizedMemoryLimit = hasResizedMemoryLimit(pod)
	for i := range pod.Spec.Volumes {
		volume := &pod.Spec.Volumes[i]
		if dir := volume.EmptyDir; dir != nil && dir.Medium == corev1.StorageMediumMemory && dir.SizeLimit != nil {
			desired := snapshot.Size{snapshot.MemoryLimit: sizes.Amount(snapshot.ResourceMemory, *dir.SizeLimit)}
			trimmed.Volumes = append(trimmed.Volumes, snapshot.Volume{Name: input.Text(volume.Name), Sizes: snapshot.Sizes{Desired: desired}})
		}
	}
	return trimmed
}

func trimStatus(pod *corev1.Pod) *snapshot.PodStatus {
	status := &snapshot.PodStatus{
		Phase:              string(pod.Status.Phase),
		Deleting:           pod.DeletionTimestamp != nil,
		HasClaims:          len(pod.Spec.ResourceClaims) > 0 || pod.Status.ExtendedResourceClaimStatus != nil,
		QOSClass:           input.Text(string(pod.Status.QOSClass)),
		RuntimeClass:       input.Text(ptr.Deref(pod.Spec.RuntimeClassName, "")),
		Workload:           workloadOf(pod),
		Priority:           ptr.Deref(pod.Spec.Priority, 0),
		MayNotPreempt:      mayNotPreempt(&pod.Spec),
		Generation:         pod.Generation,
		ObservedGeneration: pod.Status.ObservedGeneration,
		Reported:           reportedStates(&pod.Status),
		Disruption:         disruptionOf(&pod.Status),
	}
	if pod.Status.StartTime != nil {
		status.StartedAt = pod.Status.StartTime.UTC()
	}
	if status.Deleting {
		status.DeletedAt = pod.DeletionTimestamp.UTC()
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodResizePending {
			status.PendingGeneration = condition.ObservedGeneration
		}
		if status.HasClaims && condition.Type == corev1.PodReadyToStartContainers && condition.Status == corev1.ConditionFalse {
			status.NoSandboxSince = condition.LastTransitionTime.UTC()
		}
	}
	for _, entry := range pod.ManagedFields {
		if entry.Subresource == "resize" && entry.Time != nil && entry.Time.After(status.ResizeAskedAt) {
			status.ResizeAskedAt = entry.Time.UTC()
			status.ResizeAskedBy = input.Text(entry.Manager)
		}
	}
	status.Rejection = rejection(pod, status.StartedAt)
	return status
}

func mayNotPreempt(spec *corev1.PodSpec) bool {
	hasOtherScheduler := spec.SchedulerName != "" && spec.SchedulerName != corev1.DefaultSchedulerName
	return hasOtherScheduler || ptr.Deref(spec.PreemptionPolicy, "") == corev1.PreemptNever
}

// podLevelSizes keeps the values that spec.resources sets. The status has them on every pod, with overhead added.
func podLevelSizes(pod *corev1.Pod) snapshot.Sizes {
	whole := snapshot.Sizes{Desired: sizes.Size(pod.Spec.Resources, snapshot.Unknown)}
	allocated := sizes.Size(&corev1.ResourceRequirements{Requests: pod.Status.AllocatedResources}, snapshot.Unknown)
	actual := sizes.Size(pod.Status.Resources, snapshot.Unknown)
	overhead := sizes.Size(&corev1.ResourceRequirements{Requests: pod.Spec.Overhead, Limits: pod.Spec.Overhead}, snapshot.Unknown)
	for _, field := range snapshot.Fields() {
		if whole.Desired[field].IsSet() {
			whole.Allocated[field] = max(allocated[field]-max(overhead[field], 0), snapshot.Unknown)
			whole.Actual[field] = max(actual[field]-max(overhead[field], 0), snapshot.Unknown)
		}
	}
	return whole
}

const (
	maxMessageBytes = 1024
	maxNameBytes    = 253
)

func clip(message string) string { return clipTo(message, maxMessageBytes) }

// clipName bounds a name that the API server does not, as in an owner reference.
func clipName(name string) string { return clipTo(name, maxNameBytes) }

func clipTo(text string, maxBytes int) string {
	return input.Text(strings.Clone(text[:min(len(text), maxBytes)]))
}
