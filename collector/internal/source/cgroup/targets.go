package cgroup

import (
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// countersAfterRequest has the counters read from the first poll of a resize on, before the stages have asked for them.
const countersAfterRequest = 10 * time.Second

// Target is a pod to read, with its running containers.
type Target struct {
	// Pod is another pointer after each change of the pod.
	Pod        *polldata.Pod
	NodeUID    string
	RuntimeIDs []string
	// ReadMemoryUse is set while the kubelet holds back a memory limit that is below it.
	ReadMemoryUse bool
	// IsResizing is set for a pod whose resize has only just been asked for.
	IsResizing bool
}

// Targets returns the pods that have cgroups. The pods may be nil.
func Targets(pods *polldata.Pods, now time.Time) []Target {
	if pods == nil {
		return nil
	}
	targets := make([]Target, 0, len(pods.ByNodeUID))
	for _, pod := range pods.ByNodeUID {
		if pod.Status.Finished() || pod.Status.StartedAt.IsZero() {
			continue
		}
		target := Target{Pod: pod, NodeUID: pod.NodeUID, RuntimeIDs: make([]string, 0, len(pod.Containers))}
		target.ReadMemoryUse = slices.ContainsFunc(pod.Status.Reported, func(state snapshot.ResizeState) bool { return state.Cause == snapshot.CauseMemoryInUse })
		target.IsResizing = now.Sub(pod.Status.ResizeAskedAt).Abs() < countersAfterRequest
		for i := range pod.Containers {
			if id := pod.Containers[i].RuntimeID; id != "" {
				target.RuntimeIDs = append(target.RuntimeIDs, id)
			}
		}
		targets = append(targets, target)
	}
	return targets
}
