package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/internal/simnode"
)

// nodeConfig says which node to read: this machine's, or a demo's that runs until stop is called.
func (f *flags) nodeConfig(logger *slog.Logger) (config collector.Config, stop func(), err error) {
	config = f.collector
	config.Logger = logger
	config.MaxReplySize = int(f.maxReplySize)
	config.DisableCheckpoints = !f.checkpoints
	config.DisableCgroups = !f.cgroups
	if !f.demo {
		host, _ := os.Hostname() // the collector refuses an empty name
		config.NodeName = strings.ToValidUTF8(cmp.Or(config.NodeName, os.Getenv("NODE_NAME"), strings.ToLower(host)), "\uFFFD")
		config.Kubeconfig = cmp.Or(config.Kubeconfig, os.Getenv("KUBECONFIG"))
		return config, func() {}, nil
	}
	demo, err := simnode.StartDemo()
	if err != nil {
		return config, nil, fmt.Errorf("starting the demo's node: %w", err)
	}
	stopPatches := func() error { return nil }
	if f.demoKubeconfig != "" {
		if stopPatches, err = demo.AcceptPatches(f.demoKubeconfig); err != nil {
			return config, nil, errors.Join(fmt.Errorf("%w; --demo.kubeconfig must name a new file in a directory that exists", err), demo.Close())
		}
	}
	logger.Warn("This is the demo: every pod and device is made up")
	config.NodeName, config.RootFS, config.Kubeconfig, config.KubeletURL = demo.Name(), demo.Root(), demo.Kubeconfig(), demo.KubeletURL()
	config.KubeletRootDir, config.PodLogsDir, config.SysfsDir, config.CgroupfsDir, config.ProcfsDir, config.RelayDir = "", "", "", "", "", ""
	// Even a --state.dir that is given is left alone, since the demo would move a real node's file aside.
	config.StateDir = filepath.Join(demo.Root(), "var/lib/podresources-exporter")
	return config, func() {
		if err := errors.Join(stopPatches(), demo.Close()); err != nil {
			logger.Warn("The demo's node did not end cleanly", "err", err)
		}
	}, nil
}
