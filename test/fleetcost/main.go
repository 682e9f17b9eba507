// Command fleetcost measures what each panel and variable of the dashboards costs a Prometheus with a large fleet.
//
// Every node is a copy of the demo's, faults and all. It needs bin/podresources-exporter, and prometheus on PATH.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"time"

	"github.com/podresources/podresources-exporter/test/harness"
)

const (
	budget = 3 * time.Second
	// span is the time range of the dashboards. Prometheus takes no sample that is over an hour older than its newest.
	span           = 55 * time.Minute
	scrapeInterval = 30 * time.Second
)

func main() {
	nodes := flag.Int("nodes", 5000, "The number of nodes.")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *nodes)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "fleetcost:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, nodes int) error {
	boards, err := readDashboards("deploy/chart/dashboards")
	if err != nil {
		return err
	}
	scrape, err := scrapeDemo(ctx)
	if err != nil {
		return err
	}
	server, stop, err := startPrometheus(ctx)
	if err != nil {
		return err
	}
	defer stop()
	if err := server.loadFleet(ctx, scrape, nodes, boards); err != nil {
		return err
	}
	fmt.Println("Without recording rules")
	without := server.measure(ctx, boards)
	if err := server.recordRules(ctx, "deploy/prometheus/rules.yaml", boards); err != nil {
		return err
	}
	fmt.Println("With recording rules")
	return errors.Join(without, server.measure(ctx, boards))
}

// start runs a program that listens on a free port of loopback, and returns its URL.
func start(ctx context.Context, program string, args ...string) (address string, stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	_ = listener.Close()
	process, err := harness.StartProcess(exec.CommandContext(ctx, program, append(args, "--web.listen-address="+listener.Addr().String())...))
	return "http://" + listener.Addr().String(), func() { _ = process.Stop() }, err
}

// await returns a page once it has some text.
func await(ctx context.Context, address, text string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	for ticks := time.Tick(time.Second); ctx.Err() == nil; <-ticks {
		if page, _ := harness.Fetch(ctx, address); strings.Contains(page, text) {
			return page, nil
		}
	}
	return "", fmt.Errorf("%s never had %q", address, text)
}

// scrapeDemo waits for the finding that takes longest to confirm.
func scrapeDemo(ctx context.Context) (harness.Metrics, error) {
	address, stop, err := start(ctx, "bin/podresources-exporter", "--demo", "--web.disable-exporter-metrics")
	if err != nil {
		return nil, err
	}
	defer stop()
	text, err := await(ctx, address+"/metrics", `kind="device_lost"`)
	if err != nil {
		return nil, err
	}
	return harness.ParseMetrics(text + `up{node="demo-node"} 1` + "\n")
}
