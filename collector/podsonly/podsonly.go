// Package podsonly runs a poll's stages on one pod of the API server, for someone who cannot ask the node's exporter.
package podsonly

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/advice"
	"github.com/podresources/podresources-exporter/collector/internal/aftermath"
	"github.com/podresources/podresources-exporter/collector/internal/findings"
	"github.com/podresources/podresources-exporter/collector/internal/inventory"
	"github.com/podresources/podresources-exporter/collector/internal/join"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/resize"
	"github.com/podresources/podresources-exporter/collector/internal/source/pods"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// stuckAfter is the exporter's default.
const stuckAfter = 2 * time.Minute

// Pod returns a pod's sizes and status, with nothing that the stages add.
func Pod(pod *corev1.Pod) snapshot.Pod { return pods.Trim(pod).Publish() }

// Snapshot returns what an exporter with no source but the pods would say of a pod at its first poll, less whatever
// depends on the node or on its other pods. The snapshot has no pod if this one has finished.
func Snapshot(pod *corev1.Pod, now time.Time) *snapshot.Snapshot {
	trimmed := pods.Trim(pod)
	in := &polldata.Inputs{Now: now, WatchesPods: true, Health: []snapshot.Source{{Name: snapshot.SourcePods, Up: true, LastSuccess: now}}}
	in.Pods = polldata.Reading[polldata.Pods]{Fresh: true, Value: &polldata.Pods{HasStatus: true, ByNodeUID: map[string]*polldata.Pod{trimmed.NodeUID: trimmed}}}

	ids, discard := polldata.NewIDs([32]byte{}), func(snapshot.Event) {}
	live := inventory.NewKeeper(now, ids, discard).Update(in, nil)
	joined := join.Join(in, live)
	resize.NewTracker(stuckAfter, ids, discard).Update(in, joined)
	aftermath.NewHistory(now, discard).Update(in, joined, nil)
	state := joined.State
	for i := range state.Pods {
		if open := state.Pods[i].Resize; open != nil {
			open.Trace = snapshot.SpanRef{} // nothing is traced here
			if !slices.ContainsFunc(open.States, adviceNeedsTheNode) {
				advice.Add(state)
			}
		}
	}
	new(findings.Finder).Update(in, live, joined)
	state.Findings = slices.DeleteFunc(state.Findings, func(finding snapshot.Finding) bool { return !finding.Concerns(trimmed.PodRef) })
	return &snapshot.Snapshot{Node: pod.Spec.NodeName, TakenAt: now, Sources: in.Health, State: state}
}

// adviceNeedsTheNode is true where the room matters, and for a kubelet before 1.33, whose version decides the command.
func adviceNeedsTheNode(state snapshot.ResizeState) bool {
	return state.Name == snapshot.Deferred || state.Cause == snapshot.CauseUnknown
}
