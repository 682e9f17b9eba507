package findings

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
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
	for _, fault := range n.configFaults(file) {
		refused := suspect{Finding: ofNode(fault.stateFile, snapshot.Finding{Since: file.EditedAt, Explanation: fault.explain()})}
		if n.kubeletIsDown() {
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

// kubeletIsDown is false for a kubelet that is only slow, or that the exporter may not ask.
func (n *node) kubeletIsDown() bool {
	return slices.ContainsFunc(n.Health, func(source snapshot.Source) bool {
		return source.Name == snapshot.SourcePodResources && source.Failure != nil &&
			(source.Failure.Reason == snapshot.ReasonAbsent || source.Failure.Reason == snapshot.ReasonUnavailable)
	})
}

// configFault is why one of the kubelet's managers will not start with config.yaml.
type configFault struct {
	stateFile, because string
	// isInSettings is set where the manager stops before it reads its state file.
	isInSettings bool
	// caveat is what else a new state file needs, where that could not be checked.
	caveat string
}

// configFaults returns at most one for each manager. It leaves out a state file that is refused whatever the configuration.
func (n *node) configFaults(file polldata.ConfigFile) (faults []configFault) {
	if file.Settings == nil {
		return nil
	}
	next, topology := predictNextStart(file, runningSettings(n)), n.Topology.Value
	add := func(state *snapshot.CheckpointContents, inSettings, conflict, caveat string) {
		if inSettings != "" {
			faults = append(faults, configFault{stateFile: state.File, because: inSettings, isInSettings: true})
		} else if conflict != "" {
			faults = append(faults, configFault{stateFile: state.File, because: conflict, caveat: caveat})
		}
	}
	if state := n.Contents[polldata.CPUFile].Value; state != nil && cpuStateRefusal(n, state) == "" {
		add(state, next.cpuSettingsFault(topology), next.cpuStateConflict(state, topology), next.cpuCaveat())
	}
	if state := n.Contents[polldata.MemoryFile].Value; state != nil && memoryStateRefusal(n, state) == "" {
		add(state, next.memorySettingsFault(), next.memoryStateConflict(state), next.memoryCaveat())
	}
	return faults
}

func (f configFault) summary() string {
	if f.isInSettings {
		return "With the config.yaml that it has now, the kubelet stops before it reads " + f.stateFile + ": " + f.because + "."
	}
	return "With the config.yaml that it has now, the kubelet refuses " + f.stateFile + ": " + f.because + "."
}

func (f configFault) nextStep() string {
	if f.isInSettings {
		return "Correct config.yaml in the kubelet's root. Moving the state file aside is no cure."
	}
	return "Undo the edit of config.yaml in the kubelet's root, or keep it and replace the state file. " + words.ReplaceStateFile + f.caveat
}

func (f configFault) explain() snapshot.Explanation {
	return words.Advise(f.summary(), f.nextStep()+" If a flag or a drop-in file overrides the setting, make config.yaml agree with that.")
}
