package startup

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

// nextStart is the configuration that the kubelet will next start with.
type nextStart struct {
	// settings lacks those that cannot be told.
	settings Settings
	// changed has the settings that come from config.yaml, and are not known to be the running kubelet's too.
	changed map[Setting]bool
}

// predictNextStart lets the file decide a setting unless something shows that a flag or a drop-in file does.
// Those win over it in cmd/kubelet/app/server.go.
func predictNextStart(file ConfigVersions, running Settings) nextStart {
	next := nextStart{maps.Clone(running), map[Setting]bool{}}
	for setting, byDefault := range DefaultSettings() {
		value := cmp.Or(file.Settings[setting], byDefault)
		ran, isKnown := running[setting]
		_, fileDecides := file.EverSet[setting]
		if file.AtStart != nil {
			atStart := cmp.Or(file.AtStart[setting], byDefault)
			fileDecides = value != atStart && (!isKnown || ran == atStart)
		}
		if fileDecides && (!isKnown || value != ran) {
			next.settings[setting] = value
			next.changed[setting] = true
		}
	}
	return next
}

func (s nextStart) changes(settings ...Setting) bool {
	return slices.ContainsFunc(settings, func(setting Setting) bool { return s.changed[setting] })
}

// runningSettings is what the last kubelet ran with. Its state files show some of that, and can be newer than its answer.
func (n Node) runningSettings() Settings {
	running := Settings{}
	maps.Copy(running, n.Running)
	if state := n.CPUState; state != nil {
		running[CPUPolicy] = state.Policy
		if hasSharedPool(state) && n.Machine != nil {
			isStrict := !cpusLeftOut(state, n.Machine).IsEmpty()
			running[StrictCPUs] = strconv.FormatBool(isStrict)
		}
	}
	if state := n.MemoryState; state != nil {
		running[MemoryPolicy] = state.Policy
		if len(state.ReservedByNode) > 0 {
			running.SetReservedMemory(state.ReservedByNode)
		}
	}
	return running
}

// policyConflict follows restoreState in state/state_checkpoint.go of pkg/kubelet/cm/cpumanager and memorymanager.
func policyConflict(policy Setting, next Settings) string {
	return string(policy) + " will be " + next[policy] + ", and the file was written under another policy"
}
