//go:build linux

// Command podresources-relay hands a few of the kubelet's files and sockets to an exporter that is not root.
//
// It hands over only what offers returns. It reads no request, parses nothing that it hands over, follows no link
// below the kubelet's root, and can open no network socket.
package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/podresources/podresources-exporter/collector/relay"
)

type config struct {
	dir, kubeletRoot, podLogs           string
	checkpoints, podsAPI, kubeletConfig bool
}

func main() {
	var c config
	flag.StringVar(&c.dir, "dir", "/run/podresources", "where to make the sockets that the exporter connects to")
	flag.StringVar(&c.kubeletRoot, "kubelet.root-dir", "/var/lib/kubelet", "the kubelet's root directory")
	flag.BoolVar(&c.checkpoints, "checkpoints", true, "hand over the state files")
	flag.BoolVar(&c.podsAPI, "pods-api", false, "hand over the socket of the kubelet's Pods API")
	flag.BoolVar(&c.kubeletConfig, "kubelet-config", false, "hand over the kubelet's config.yaml and pki/kubelet.crt")
	flag.StringVar(&c.podLogs, "pod-logs", "", "hand over the names in this directory of pod logs")
	stateDir := flag.String("make-state-dir", "", "make this directory for the members of the process's group to write to, and exit")
	flag.Parse()

	if *stateDir != "" {
		// The exporter works without its state, and reports that source as down. So no failure here keeps it from starting.
		if err := makeStateDir(*stateDir); err != nil {
			slog.Warn("Cannot make the exporter's state directory", "err", err, "remedy", "set the chart's state.hostPath to a directory that root may write to")
		}
		return
	}

	// The heap is a few hundred KiB, and the runtime's defaults would let it grow to four MiB.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(10)

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	err := run(ctx, c)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "podresources-relay:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, c config) error {
	if err := forbidNetwork(); err != nil {
		slog.Warn("Running without the filter against network sockets", "err", err)
	}
	offered := offers(c)
	failed := make(chan error, len(offered))
	for name, answer := range offered {
		listener, err := listen(filepath.Join(c.dir, name))
		if err != nil {
			return fmt.Errorf("%w; -dir must be a directory that the relay may write to", err)
		}
		defer listener.Close()
		go func() { failed <- serve(listener, answer) }()
	}
	if c.checkpoints {
		if err := announceChanges(c.kubeletRoot, c.dir); err != nil {
			slog.Warn("Cannot watch the state files, so the exporter notices their changes only at its next poll", "err", err)
		}
	}
	slog.Info("Relaying", "names", slices.Sorted(maps.Keys(offered)), "kubelet_root", c.kubeletRoot)
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return err
	}
}

// offers is everything that the relay hands over, by the name of its socket.
func offers(c config) map[string]answerFunc {
	offered := map[string]answerFunc{relay.PodResources: answerWithSocket(c.kubeletRoot, "pod-resources", "kubelet.sock")}
	if c.podsAPI {
		offered[relay.PodsAPI] = answerWithSocket(c.kubeletRoot, "pods-api", "pods-api.sock")
	}
	if c.podLogs != "" {
		offered[relay.PodLogs] = answerWithNames(c.podLogs)
	}
	if c.kubeletConfig {
		offered[relay.KubeletConfig] = answerWithFile(c.kubeletRoot, relay.KubeletConfig)
		offered[relay.KubeletCertificate] = answerWithFile(c.kubeletRoot, "pki", relay.KubeletCertificate)
	}
	if c.checkpoints {
		offered[relay.State] = answerWithStateFiles(c.kubeletRoot)
	}
	return offered
}
