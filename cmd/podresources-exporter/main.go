// Command podresources-exporter tells which container holds which device, CPU and memory on a Kubernetes node, and
// which in-place resizes are stuck.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/prometheus/common/version"

	"github.com/podresources/podresources-exporter/cmd/internal/buildversion"
	"github.com/podresources/podresources-exporter/exporters/report"
)

// exitCouldNotServe is for the server. The commands have the exit codes of their reports, and take a wrong command line
// for one that could not look.
const exitCouldNotServe = 1

func main() {
	version.Version = buildversion.Get() // for --version, the log, the spans and build_info
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	context.AfterFunc(ctx, stop) // a second signal kills at once
	code, err := run(ctx, os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "podresources-exporter:", err)
	}
	os.Exit(code)
}

func run(ctx context.Context, args []string) (exitCode int, err error) {
	app, flags := newApp()
	if i := slices.Index(args, "-"); i >= 0 {
		args[i] = standardInput
	}
	command, err := app.Parse(args)
	if err == nil {
		err = flags.validate()
	}
	if err != nil {
		return report.ExitCouldNotLook, fmt.Errorf("%w; see --help", err)
	}
	switch command {
	case inspectCommand:
		err = inspect(ctx, flags)
	case checkCommand:
		exitCode, err = check(ctx, flags)
	case fitCommand:
		exitCode, err = fit(ctx, flags)
	case checkpointCommand:
		exitCode, err = decodeCheckpoint(ctx, flags)
	default:
		if err := serve(ctx, flags); err != nil {
			return exitCouldNotServe, err
		}
	}
	if err != nil {
		return report.ExitCouldNotLook, err
	}
	return exitCode, nil
}
