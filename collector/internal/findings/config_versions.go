package findings

import (
	"maps"

	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/kubelet/startup"
)

// recallConfig returns what config.yaml has said since the kubelet's start, given what was known before this poll.
// An exporter that starts after an edit could not tell by itself that a setting was taken out of the file.
func (n *node) recallConfig() records.KubeletConfig {
	known := n.knownConfig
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
