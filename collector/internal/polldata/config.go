package polldata

import "github.com/podresources/podresources-exporter/collector/snapshot"

// Config is the kubelet's configuration.
type Config struct {
	// Running is nil while the kubelet has not given it.
	Running *snapshot.KubeletConfig
}
