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
)

const (
	exitOK = iota
	// exitProblem is for a server that could not run, for findings, and for a damaged checkpoint.
	exitProblem
	// exitUnable is for a wrong command line, and for a command that could not look.
	exitUnable
)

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
		return exitUnable, fmt.Errorf("%w; see --help", err)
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
			return exitProblem, err
		}
	}
	if err != nil {
		return exitUnable, err
	}
	return exitCode, nil
}
