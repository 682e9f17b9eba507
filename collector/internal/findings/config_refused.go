package findings

import (
	"maps"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/kubelet/startup"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// ConfigRefused finds an edit of config.yaml that will stop the kubelet at its next start. While the kubelet is down,
// that start is now, and the finding is a refused state file.
func (n *node) ConfigRefused() (found []suspect) {
	if n.Config.Value == nil {
		return nil
	}
	file := n.Config.Value.File
	for _, fault := range n.atNextStart().ConfigFaults() {
		refused := suspect{Finding: ofNode(fault.StateFile, snapshot.Finding{Since: file.EditedAt, Explanation: explainConfigFault(fault)})}
		refused.NextStep += " If a flag or a drop-in file overrides the setting, make config.yaml agree with that."
		if n.KubeletIsDown() {
			refused.Kind = snapshot.KindStateRefused
			refused.Title = "the kubelet will not start with its config.yaml"
		} else {
			refused.Kind = snapshot.KindConfigRefused
			refused.Title = "the kubelet's next start will fail"
			refused.dueAt = polldata.After(file.EditedAt, refused.Kind.Rule().Wait)
		}
		found = append(found, refused)
	}
	return found
}

// UndecodableConfig finds a config.yaml that stops the kubelet before it reads any state file.
func (n *node) UndecodableConfig() []suspect {
	if n.Config.Value == nil || !n.Config.Value.File.StopsTheKubelet() {
		return nil
	}
	file := &n.Config.Value.File
	finding := ofNode(polldata.ConfigFileName, snapshot.Finding{
		Kind:  snapshot.KindConfigRefused,
		Title: "the kubelet's next start will fail",
		Since: file.UndecodableSince,
		Explanation: words.Advise("The kubelet cannot decode its config.yaml: "+file.Undecodable+".",
			"Correct config.yaml in the kubelet's root. Moving a state file aside is no cure."),
	})
	// The wait passes over a version that an editor has half written.
	return []suspect{{Finding: finding, dueAt: polldata.After(file.UndecodableSince, finding.Kind.Rule().Wait)}}
}

// atNextStart gathers what the kubelet will meet when it next starts.
func (n *node) atNextStart() startup.Node {
	next := startup.Node{
		CPUState:       n.Contents[polldata.CPUFile].Value,
		MemoryState:    n.Contents[polldata.MemoryFile].Value,
		Machine:        n.Topology.Value,
		KubeletAnswers: n.Listing.Value != nil,
	}
	if allocatable := n.State.Allocatable; allocatable != nil {
		next.AllocatableCPUs = allocatable.CPUs
	}
	if config := n.Config.Value; config != nil {
		next.Running = config.RunningSettings
		next.Config = startup.ConfigVersions{Settings: config.File.Settings, AtStart: n.pastConfig.AtStart, EverSet: n.pastConfig.EverSet}
	}
	return next
}

func explainConfigFault(fault startup.ConfigFault) snapshot.Explanation {
	const with = "With the config.yaml that it has now, the kubelet "
	if fault.IsInSettings {
		return words.Advise(with+"stops before it reads "+fault.StateFile+": "+fault.Because+".",
			"Correct config.yaml in the kubelet's root. Moving the state file aside is no cure.")
	}
	nextStep := "Undo the edit of config.yaml in the kubelet's root, or keep it and replace the state file. " + words.ReplaceStateFile
	if fault.Caveat != "" {
		nextStep += " " + fault.Caveat
	}
	return words.Advise(with+"refuses "+fault.StateFile+": "+fault.Because+".", nextStep)
}

// recallConfig returns what config.yaml has said since the kubelet's start, given what was known before this poll.
// An exporter that starts after an edit could not tell by itself that a setting was taken out of the file.
func (n *node) recallConfig(known records.KubeletConfig) records.KubeletConfig {
	if n.Config.Value == nil {
		return known
	}
	file := &n.Config.Value.File
	if !file.KubeletStart.IsZero() && !file.KubeletStart.Equal(known.KubeletStart) {
		return records.KubeletConfig{KubeletStart: file.KubeletStart, AtStart: file.AtStart, EverSet: file.EverSet}
	}
	if known.AtStart == nil {
		known.AtStart = file.AtStart
	}
	everSet := startup.Settings{}
	maps.Copy(everSet, file.EverSet)
	maps.Copy(everSet, known.EverSet)
	if len(everSet) > len(known.EverSet) {
		known.EverSet = everSet
	}
	return known
}
