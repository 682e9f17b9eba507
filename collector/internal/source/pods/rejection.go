package pods

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// rejection is nil unless the kubelet refused the pod at admission.
func rejection(pod *corev1.Pod, startedAt time.Time) *snapshot.Rejection {
	if pod.Status.Phase != corev1.PodFailed || !strings.HasPrefix(pod.Status.Message, "Pod was rejected") {
		return nil
	}
	found := &snapshot.Rejection{Reason: input.Text(pod.Status.Reason), Message: clip(pod.Status.Message)}
	if at := lastStatusChange(pod); at.Sub(startedAt) > polldata.RestartGrace && !wasFilledInLater(pod, startedAt) {
		found.At = at
	}
	return found
}

// lastStatusChange dates a rejection, as a pod that had been running keeps its startTime. Some distributions give the
// kubelet another name as a field manager, so it is told by the phase, which only it sets.
func lastStatusChange(pod *corev1.Pod) (at time.Time) {
	for _, entry := range pod.ManagedFields {
		isKubelet := entry.Manager == "kubelet" || (entry.Subresource == "status" && entry.FieldsV1 != nil && strings.Contains(entry.FieldsV1.String(), `"f:phase"`))
		if isKubelet && entry.Time != nil && entry.Time.After(at) {
			at = entry.Time.UTC()
		}
	}
	if !at.IsZero() {
		return at
	}
	for i := range pod.Status.Conditions { // the Pods API has no such entry
		if changed := pod.Status.Conditions[i].LastTransitionTime; changed.After(at) {
			at = changed.UTC()
		}
	}
	return at
}

// wasFilledInLater tells a status that a restarting kubelet has written again. A rejection wipes the conditions, so
// one that says the pod was scheduled long after it started is from that restart, and so is the status's time.
func wasFilledInLater(pod *corev1.Pod, startedAt time.Time) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodScheduled && condition.LastTransitionTime.Sub(startedAt) > polldata.RestartGrace
	})
}

// WithRejectionTime keeps the first date of a rejection. One that has none but the pod's old start, as through the
// Pods API, is dated by its event.
func WithRejectionTime(pod, before *polldata.Pod, update polldata.Update[polldata.Pod]) *polldata.Pod {
	if pod.Status.Rejection == nil || before == nil {
		return pod
	}
	dated := *pod
	dated.Status = new(*pod.Status)
	dated.Status.Rejection = new(*pod.Status.Rejection)
	switch {
	case before.Status.Rejection != nil:
		dated.Status.Rejection.At = before.Status.Rejection.At
	case update.Kind == polldata.Changed && before.Status.Phase == "Running" && pod.Status.Rejection.At.IsZero():
		dated.Status.Rejection.At = update.Arrival.UTC().Truncate(time.Second)
	}
	return &dated
}
