package cluster

import (
	"errors"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// A snapshot is too old once it is past both of these.
const (
	maxSnapshotAge = 5 * time.Minute
	maxMissedPolls = 3
)

// Decode reads an exporter's reply, which it sent at some time. The node, unless empty, is the one that it must be about.
func Decode(reply []byte, node string, sentAt time.Time) (*snapshot.Snapshot, *Problem) {
	var snap snapshot.Snapshot
	err := decode(reply, &snap)
	switch age := sentAt.Sub(snap.TakenAt).Abs(); {
	case errors.Is(err, errDecodedTooLarge):
		return nil, tooLarge(errDecodedTooLarge)
	case err != nil || snap.State == nil || snap.Node == "" || snap.Findings == nil:
		return nil, &Problem{Reason: "the reply is not a snapshot", Remedy: "check that only the exporters match --exporter-selector, and that they are of the plugin's release"}
	case node != "" && snap.Node != node:
		return nil, &Problem{Reason: "its exporter reports on another node", Remedy: "correct that exporter's --node.name"}
	case age > maxSnapshotAge && age.Seconds() > maxMissedPolls*snap.PollInterval:
		return nil, &Problem{Reason: "its exporter's last snapshot is " + words.Age(sentAt.Add(-age), sentAt) + " old", Remedy: "read that pod's log, and restart it"}
	}
	buildCommands(snap.State)
	return &snap, nil
}

// buildCommands gives each advice the plugin's own line to paste, since decode has dropped the exporter's.
func buildCommands(state *snapshot.State) {
	build := func(advice *snapshot.ResizeAdvice, pod snapshot.PodRef) {
		if advice == nil {
			return
		}
		if advice.Patch = words.PatchCommand(pod, advice.Sizes, advice.KubeletVersion); advice.Patch == "" {
			advice.Sizes = nil
		}
	}
	for i := range state.Pods {
		if pod := &state.Pods[i]; pod.Resize != nil {
			build(pod.Resize.Advice, pod.PodRef)
		}
	}
	for i := range state.Findings {
		// The line must patch the pod that the finding is shown under.
		if finding := &state.Findings[i]; finding.Pod != nil && finding.Pod.String() == finding.Subject {
			build(finding.Advice, *finding.Pod)
		}
	}
}
