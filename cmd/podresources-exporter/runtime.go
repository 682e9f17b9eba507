package main

import (
	"log/slog"
	"os"
	"runtime"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// The rest of the container's limit is for the binary's own pages, and for one-shot commands run beside it.
const memoryLimitShare = 0.7

// fitRuntime sizes the Go runtime for a small process on a large machine. GOMAXPROCS and GOMEMLIMIT override it.
func fitRuntime(logger *slog.Logger) {
	// Without a CPU limit the runtime would keep caches and collector threads for each of the node's CPUs.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	limit, err := memlimit.Set(memlimit.WithRatio(memoryLimitShare))
	logger.Debug("Fitted the Go runtime", "memory_limit", limit, "err", err)
}
