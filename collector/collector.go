// Package collector polls one node's sources and joins them into snapshots and events.
package collector

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/source/checkpoint"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/internal/store"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Collector reads one node. Call Run or Once one time; the other methods are safe from any goroutine.
type Collector struct {
	config     Config
	pipeline   *pipeline
	onSnapshot []func(*snapshot.Snapshot)
	// store is nil without a StateDir.
	store *store.Store

	published atomic.Pointer[snapshot.Snapshot]
	heartbeat atomic.Pointer[time.Time]
}

// New checks the configuration and wires the sources. It dials nothing yet.
func New(config Config) (*Collector, error) {
	config, err := config.complete()
	if err != nil {
		return nil, err
	}
	var state *store.Store
	if config.StateDir != "" {
		state = store.New(config.StateDir, config.NodeName, config.Clock, config.Logger)
	}
	sources, err := config.sources(state)
	if err != nil {
		return nil, err
	}
	config.Logger.Info("Reading the node", "node", config.NodeName, "kubelet_root", config.KubeletRootDir, "pods_source", config.PodsSource)
	now := config.Clock.Now()
	c := &Collector{config: config, store: state, pipeline: newPipeline(sources, now, config)}
	c.heartbeat.Store(&now)
	return c, nil
}

// OnSnapshot adds a function that is given each snapshot once it is published. It must not block. Call it before Run.
func (c *Collector) OnSnapshot(take func(*snapshot.Snapshot)) {
	c.onSnapshot = append(c.onSnapshot, take)
}

// Snapshot returns the newest snapshot, or nil until every source has answered or failed once.
func (c *Collector) Snapshot() *snapshot.Snapshot { return c.published.Load() }

// Alive reports whether the poll loop still runs, whatever the sources answer.
func (c *Collector) Alive() bool {
	patience := time.Minute + 2*(c.config.PollInterval+c.config.PollTimeout)
	return c.config.Clock.Now().Sub(*c.heartbeat.Load()) < patience
}

// Once takes a single snapshot. It is nil if ctx ends first. It reads the state file, and never writes it.
func (c *Collector) Once(ctx context.Context) *snapshot.Snapshot {
	if c.store != nil {
		c.pipeline.restore(c.store.Read(), c.config)
	}
	defer c.pipeline.sources.Start(ctx)()
	c.publish(c.pipeline.poll(ctx))
	return c.Snapshot()
}

// DecodeCheckpointFrom is DecodeCheckpoint for a stream, which its result and its errors call by name.
func DecodeCheckpointFrom(name string, stream io.Reader) (*snapshot.CheckpointContents, error) {
	return checkpoint.DecodeCopy(name, stream)
}

// DecodeCheckpoint reads and verifies one of the kubelet's state files, through the relay if there is one, or a copy
// under any name. A damaged checkpoint is a result, and a file that is no checkpoint is an error.
func (c Config) DecodeCheckpoint(ctx context.Context, path string) (*snapshot.CheckpointContents, error) {
	root := filepath.Clean(cmp.Or(c.KubeletRootDir, Defaults().KubeletRootDir))
	if c.RelayDir == "" || filepath.Dir(path) != root || !checkpoint.IsStateFile(filepath.Base(path)) {
		return checkpoint.DecodeFile(path)
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.PollTimeout, Defaults().PollTimeout))
	defer cancel()
	return checkpoint.DecodeRelayed(ctx, input.Relay(c.RelayDir), path)
}
