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
	EditedAt time.Time
	// Problem says in a phrase why the present version cannot be read. With Invalid, the kubelet cannot read it either.
	Problem string
	Invalid bool
}
