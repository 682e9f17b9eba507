// Command bench measures what the exporter costs a node, beside a usual exporter of the same series. It needs Linux.
//
// A cycle is one poll and one gzipped scrape. The stand-in nodes run in this process, and each exporter in its own.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

func main() {
	cycles := flag.Int("cycles", 100, "cycles to measure for each figure; too few leave out the garbage collector")
	binary := flag.String("binary", "", "the exporter to measure, in place of a fresh build")
	usual := flag.Bool(usualFlag, false, "be the usual exporter, for the scrape on standard input")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if *usual {
		err = serveUsual(ctx, os.Stdin)
	} else {
		err = run(ctx, *binary, *cycles)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, binary string, cycles int) (err error) {
	if cycles < 1 {
		return errors.New("-cycles must be at least 1")
	}
	dir, err := simnode.TempDir()
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	b := bench{binary: binary, cycles: cycles}
	if b.binary == "" {
		if b.binary, err = harness.Build(ctx, dir); err != nil {
			return err
		}
	}
	if b.relay, err = harness.BuildProgram(ctx, dir, "podresources-relay"); err != nil {
		return err
	}
	history := filepath.Join(dir, "history")
	if err := b.makeHistory(ctx, history); err != nil {
		return err
	}
	b.history = history
	small, err := b.measure(ctx, smallNode)
	if err != nil {
		return err
	}
	large, err := b.measure(ctx, largeNode)
	if err != nil {
		return err
	}
	return report(os.Stdout, small, large)
}
