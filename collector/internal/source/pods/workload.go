package pods

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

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
