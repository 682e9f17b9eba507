// Package inprocess runs the collector inside a test, where its clock can be moved and its events seen.
//
// It is apart from harness, which the tests of the collector's own packages import.
package inprocess

import (
	"context"
	"sync"
	"testing"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

// Collector polls until its test ends, and keeps its events.
type Collector struct {
	*collector.Collector

	mu     sync.Mutex
	events []snapshot.Event
}

// Start points a configuration at a node, and runs it. Its reads time out only after harness.Patience.
func Start(t testing.TB, node *simnode.Node, config collector.Config) *Collector {
	t.Helper()
	c := &Collector{}
	config.NodeName, config.RootFS, config.Kubeconfig = node.Name(), node.Root(), node.Kubeconfig()
	config.PollTimeout, config.OnEvents = harness.Patience, c.keep
	var err error
	c.Collector, err = collector.New(config)
	harness.Must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { c.Run(ctx) })
	t.Cleanup(func() { stop(); running.Wait() })
	return c
}

func (c *Collector) keep(events []snapshot.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.events = append(c.events, events...)
}

// TakeEvents returns the events since the last call.
func (c *Collector) TakeEvents() []snapshot.Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	events := c.events
	c.events = nil
	return events
}
