package main

import (
	"context"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// The rest of the container's limit is for the binary's own pages, and for one-shot commands run beside it.
const memoryLimitShare = 0.7

// memoryLimitRefresh is how soon the runtime follows a resize of the exporter's own container.
const memoryLimitRefresh = 30 * time.Second

// fitRuntime sizes the Go runtime for a small process on a large machine. GOMAXPROCS, GOGC and GOMEMLIMIT override it.
func fitRuntime(logger *slog.Logger) {
	// Without a CPU limit the runtime would keep caches and collector threads for each of the node's CPUs.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	setGCPercent(usualGCPercent)
	allowLateTimers()
	runtime.MemProfileRate = 0 // nothing serves the profile, and its table would grow to over a MiB
	limit, err := followMemoryLimit(context.Background(), memlimit.FromCgroup)
	logger.Debug("Fitted the Go runtime", "memory_limit", limit, "err", err)
}

// followMemoryLimit keeps the runtime's limit at its share of the container's, until ctx ends.
func followMemoryLimit(ctx context.Context, ofContainer memlimit.Provider) (int64, error) {
	return memlimit.Set(memlimit.WithProvider(ofContainer), memlimit.WithRatio(memoryLimitShare), memlimit.WithRefreshInterval(ctx, memoryLimitRefresh))
}

// manyPods is over twice what a kubelet runs by default.
const manyPods = 250

// Go lets the heap double between collections. Much of ours is stored text, which a collection need not go through.
const usualGCPercent, manyPodsGCPercent = 60, 30

func setGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// collectSoonerOnLargeNodes returns a subscriber to snapshots.
func collectSoonerOnLargeNodes() func(*snapshot.Snapshot) {
	isSet := false
	return func(snap *snapshot.Snapshot) {
		if !isSet && len(snap.Pods) > manyPods {
			isSet = true
			setGCPercent(manyPodsGCPercent)
		}
	}
}
