package main

import (
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// The rest of the container's limit is for the binary's own pages, and for one-shot commands run beside it.
	memoryLimitShare = 0.7
	gcPercent        = 50
)

// fitRuntime sizes the Go runtime for a small process on a large machine. GOMAXPROCS, GOGC and GOMEMLIMIT override it.
func fitRuntime(logger *slog.Logger) {
	// Without a CPU limit the runtime would keep caches and collector threads for each of the node's CPUs.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	limit, err := memlimit.Set(memlimit.WithRatio(memoryLimitShare))
	logger.Debug("Fitted the Go runtime", "memory_limit", limit, "err", err)
}
