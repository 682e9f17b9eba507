package pods

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// controllerOf returns the controller whose template gives the pod's replacement its memory limits, or zero.
func controllerOf(pod *corev1.Pod) polldata.Controller {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil || owner.APIVersion != "apps/v1" || !slices.Contains([]string{"ReplicaSet", "StatefulSet", "DaemonSet"}, owner.Kind) {
		return polldata.Controller{}
	}
	// The Vertical Pod Autoscaler notes there what it changed as the pod was made, and will do so for the next one.
	if strings.Contains(pod.Annotations["vpaUpdates"], "memory limit") {
		return polldata.Controller{}
	}
	return polldata.Controller{Kind: owner.Kind, Name: clipName(owner.Name)}
}

// hasResizedMemoryLimit reports whether another than the Vertical Pod Autoscaler has set one of the pod's present memory
// limits by a resize. The API server does not say in which direction.
func hasResizedMemoryLimit(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Subresource == "resize" && !snapshot.IsVPA(entry.Manager) && entry.FieldsV1 != nil && ownsMemoryLimit(entry.FieldsV1.String())
	})
}

func ownsMemoryLimit(fields string) bool {
	type sized struct {
		Resources struct {
			Limits struct {
				Memory *struct{} `json:"f:memory"`
			} `json:"f:limits"`
		} `json:"f:resources"`
	}
	var owned struct {
		Spec struct {
			sized
			Containers     map[string]sized `json:"f:containers"`
			InitContainers map[string]sized `json:"f:initContainers"`
		} `json:"f:spec"`
	}
	if json.Unmarshal([]byte(fields), &owned) != nil {
		return false
	}
	for _, containers := range []map[string]sized{owned.Spec.Containers, owned.Spec.InitContainers} {
		for _, container := range containers {
			if container.Resources.Limits.Memory != nil {
				return true
			}
		}
	}
	return owned.Spec.Resources.Limits.Memory != nil
}

// workloadOf asks the API server nothing more, so a CronJob's pod has its Job.
func workloadOf(pod *corev1.Pod) snapshot.Workload {
	source := pod.Annotations["kubernetes.io/config.source"]
	if _, isMirror := pod.Annotations[corev1.MirrorPodAnnotationKey]; isMirror || source == "file" || source == "http" {
		return snapshot.Workload{Type: snapshot.WorkloadStaticPod, Name: input.Text(pod.Name)}
	}
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return snapshot.Workload{}
	}
	if name, hasHash := strings.CutSuffix(owner.Name, "-"+pod.Labels["pod-template-hash"]); hasHash && owner.Kind == "ReplicaSet" {
		return snapshot.Workload{Type: "deployment", Name: clipName(name)}
	}
	return snapshot.Workload{Type: clipName(strings.ToLower(owner.Kind)), Name: clipName(owner.Name)}
}
