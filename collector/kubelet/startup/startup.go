// Package startup says whether a kubelet starts on its files: its configuration, and its CPU and memory managers' state.
//
// Each rule names the file of k8s.io/kubernetes that it follows. A reason is a phrase, and is empty where none is known.
package startup

import "github.com/podresources/podresources-exporter/collector/snapshot"

// Node is what is known of the things that a starting kubelet meets.
type Node struct {
	// CPUState and MemoryState are the intact state files, or nil.
	CPUState, MemoryState *snapshot.CheckpointContents
	// Machine is nil while it is unknown.
	Machine *Machine
	// AllocatableCPUs is empty unless a kubelet with the static policy has said which they are.
	AllocatableCPUs snapshot.IDSet
	// KubeletAnswers is set if a kubelet runs, or did until lately.
	KubeletAnswers bool
	// Running is the configuration that the last kubelet gave as its own, or nil.
	Running Settings
	Config  ConfigVersions
}

// Machine is what the kernel has: the online CPUs, by ID, and the memory of each NUMA node.
type Machine struct {
	Online snapshot.IDSet
	CPUs   []snapshot.CPU
	// Nodes is empty for a kernel without NUMA.
	Nodes snapshot.IDSet
	// TotalMemory and FreeHugePages lack whatever sysfs does not give.
	TotalMemory, FreeHugePages []snapshot.MemoryBlock
}

// ConfigVersions is what config.yaml has said since the kubelet last started successfully.
type ConfigVersions struct {
	// Settings are those of the last version that could be read. They are nil while there is no file.
	Settings Settings
	// AtStart is the version that the kubelet started with. It is nil unless that version was seen.
	AtStart Settings
	// EverSet has the settings of every version that was seen since that start.
	EverSet Settings
}

// ConfigFault is why one of the kubelet's managers will not start with config.yaml.
type ConfigFault struct {
	StateFile, Because string
	// IsInSettings is set where the manager stops before it reads its state file.
	IsInSettings bool
	// Caveat is a sentence on what else a new state file needs, where that could not be checked.
	Caveat string
}

// ConfigFaults returns at most one for each manager. It leaves out a state file that is refused whatever the configuration.
func (n Node) ConfigFaults() (faults []ConfigFault) {
	if n.Config.Settings == nil {
		return nil
	}
	next := predictNextStart(n.Config, n.runningSettings())
	add := func(state *snapshot.CheckpointContents, inSettings, conflict, caveat string) {
		if inSettings != "" {
			faults = append(faults, ConfigFault{StateFile: state.File, Because: inSettings, IsInSettings: true})
		} else if conflict != "" {
			faults = append(faults, ConfigFault{StateFile: state.File, Because: conflict, Caveat: caveat})
		}
	}
	if n.CPUState != nil && n.CPUStateRefusal() == "" {
		add(n.CPUState, next.cpuSettingsFault(n.Machine), next.cpuStateConflict(n.CPUState, n.Machine), next.cpuCaveat())
	}
	if n.MemoryState != nil && n.MemoryStateRefusal() == "" {
		add(n.MemoryState, next.memorySettingsFault(), next.memoryStateConflict(n.MemoryState), next.memoryCaveat())
	}
	return faults
}
