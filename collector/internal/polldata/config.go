package polldata

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/kubelet/startup"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Config is the kubelet's configuration: the one that runs, and the file that its next start will read.
type Config struct {
	// Running and RunningSettings are what the kubelet's port answered, or nil.
	Running         *snapshot.KubeletConfig
	RunningSettings startup.Settings
	// PortFailure says why the port gave no answer. It is nil where no port is asked.
	PortFailure *snapshot.Failure

	File ConfigFile
}

// ConfigFile is config.yaml in the kubelet's root, and its past since the kubelet last started successfully.
type ConfigFile struct {
	startup.ConfigVersions
	// KubeletStart is that start, and zero until one has been seen.
	KubeletStart time.Time
	EditedAt     time.Time
	// Problem says in a phrase why the present version cannot be read.
	Problem string
	// Undecodable says why no kubelet can start on the last version that was read. It is empty if one can.
	Undecodable      string
	UndecodableSince time.Time
	// IsUnused is set if a kubelet has started since, and so takes its configuration from elsewhere.
	IsUnused bool
}

// ConfigFileName is the subject of a finding about the file as a whole.
const ConfigFileName = "config.yaml"

// StopsTheKubelet reports whether the kubelet's next start will fail to decode the file.
func (f *ConfigFile) StopsTheKubelet() bool { return f.Undecodable != "" && !f.IsUnused }
