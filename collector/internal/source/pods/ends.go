package pods

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
)

// exitBySIGKILL is the exit code of a main process that was killed.
const exitBySIGKILL = 137

// containerEnds returns the last one or two, oldest first.
func containerEnds(status *corev1.ContainerStatus) (ends []polldata.ContainerEnd) {
	for _, ended := range [...]*corev1.ContainerStateTerminated{status.LastTerminationState.Terminated, status.State.Terminated} {
		if ended == nil || ended.FinishedAt.IsZero() {
			continue
		}
		hadKill := ended.Reason == "OOMKilled"
		ends = append(ends, polldata.ContainerEnd{
			StartedAt:    ended.StartedAt.UTC(),
			FinishedAt:   ended.FinishedAt.UTC(),
			HadOOMKill:   hadKill,
			WasOOMKilled: hadKill && ended.ExitCode == exitBySIGKILL,
		})
	}
	return ends
}

func lastOOMKill(ends []polldata.ContainerEnd) (at time.Time) {
	for _, end := range ends {
		if end.WasOOMKilled {
			at = end.FinishedAt
		}
	}
	return at
}

// killedContainers is all that is kept of a finished pod's. A kill can be what ended it.
func killedContainers(pod *corev1.Pod) (killed []polldata.Container) {
	for i := range pod.Status.ContainerStatuses {
		status := &pod.Status.ContainerStatuses[i]
		ends := containerEnds(status)
		if slices.ContainsFunc(ends, func(end polldata.ContainerEnd) bool { return end.HadOOMKill }) {
			killed = append(killed, polldata.Container{Name: clipName(status.Name), Ends: ends})
		}
	}
	return killed
}

// restartsOnSignal reports whether process 1 is a container's own, and the kubelet starts it again however it ends.
func restartsOnSignal(pod *corev1.PodSpec, container *corev1.Container, amongInit bool) bool {
	if pod.HostPID || ptr.Deref(pod.ShareProcessNamespace, false) || len(container.RestartPolicyRules) > 0 {
		return false
	}
	if container.RestartPolicy != nil {
		return *container.RestartPolicy == corev1.ContainerRestartPolicyAlways
	}
	return !amongInit && pod.RestartPolicy == corev1.RestartPolicyAlways
}
