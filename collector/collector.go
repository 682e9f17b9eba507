// Package collector polls one node's sources and joins them into snapshots and events.
package collector

import (
	"context"
	"crypto/rand"
	"sync/atomic"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/lifecycle"
	"github.com/podresources/podresources-exporter/collector/internal/source/checkpoint"
	"github.com/podresources/podresources-exporter/collector/internal/source/podresources"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Collector reads one node. Call Run, Once or OncePod one time; the other methods are safe from any goroutine.
type Collector struct {
	config  Config
	clock   *steadyClock
	sources *sources
	node    *node

	published atomic.Pointer[snapshot.Snapshot]
	heartbeat atomic.Pointer[time.Time]
}

// New checks the configuration and wires the sources. It dials nothing yet.
func New(config Config) (*Collector, error) {
	config, err := config.complete()
	if err != nil {
		return nil, err
	}
	clock := &steadyClock{Clock: config.Clock}
	sources, err := newSources(&config, clock)
	if err != nil {
		return nil, err
	}
	config.Logger.Info("Reading the node", "node", config.NodeName, "kubelet_root", config.KubeletRootDir, "pods_source", config.PodsSource)
	var seed [32]byte
	_, _ = rand.Read(seed[:])
	c := &Collector{config: config, clock: clock, sources: sources, node: newNode(clock.Now(), config.StuckAfter, lifecycle.NewIDs(seed))}
	c.heartbeat.Store(new(clock.Now()))
	return c, nil
}

// Snapshot returns the newest snapshot, or nil until every source has answered or failed once.
func (c *Collector) Snapshot() *snapshot.Snapshot { return c.published.Load() }

// Alive reports whether the poll loop still turns, whatever the sources answer.
func (c *Collector) Alive() bool {
	patience := time.Minute + 2*(c.config.PollInterval+c.config.PollTimeout)
	return c.clock.Now().Sub(*c.heartbeat.Load()) < patience
}

// Once takes a single snapshot. It is nil if ctx ends first.
func (c *Collector) Once(ctx context.Context) *snapshot.Snapshot {
	defer c.start(ctx)()
	c.poll(ctx)
	return c.Snapshot()
}

// OncePod is Once for a question about one pod, and asks the kubelet for no more than it needs. The snapshot may
// lack the other pods, and the figures that depend on them.
func (c *Collector) OncePod(ctx context.Context, namespace, name string) *snapshot.Snapshot {
	defer c.start(ctx)()
	// A rejected pod is explained by what the others hold.
	if pod := c.node.pods.byName()[lifecycle.Name{Namespace: namespace, Name: name}]; pod != nil && pod.Status.Finished() {
		c.poll(ctx)
		return c.Snapshot()
	}
	get := c.sources.kubelet.Get(namespace, name)
	defer get.Close()
	list := c.sources.list.read
	c.sources.list.read = func(ctx context.Context) (*podresources.Listing, *snapshot.Failure) {
		if listing, failure := get.Read(ctx); failure == nil || failure.Reason == snapshot.ReasonTimeout {
			return listing, failure
		}
		return list(ctx) // the kubelet has Get off, or does not know the pod
	}
	c.poll(ctx)
	return narrowed(c.Snapshot(), namespace, name)
}

// narrowed drops what cannot be known from one pod's holdings.
func narrowed(whole *snapshot.Snapshot, namespace, name string) *snapshot.Snapshot {
	if whole == nil {
		return nil
	}
	narrow, state := *whole, *whole.State
	narrow.State = &state
	state.Pods, state.NUMA, state.FreeCores, state.Conflicts = nil, nil, nil, nil
	for i := range whole.Pods {
		if whole.Pods[i].Namespace == namespace && whole.Pods[i].Name == name {
			state.Pods = append(state.Pods, whole.Pods[i])
		}
	}
	return &narrow
}

// DecodeCheckpoint reads and verifies a copy of one of the kubelet's state files, whatever its name. A damaged
// checkpoint is a result, and a file that is no checkpoint is an error.
func DecodeCheckpoint(path string) (*snapshot.CheckpointContents, error) {
	return checkpoint.DecodeFile(path)
}
