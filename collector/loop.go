package collector

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// minPollGap spares the rate limit that all the node's pod-resources clients share.
const minPollGap = 500 * time.Millisecond

// Run polls until ctx ends: at start, on a timer, and soon after a pod or a checkpoint changes.
func (c *Collector) Run(ctx context.Context) {
	if c.store != nil {
		c.pipeline.restore(c.store.Open(c.pipeline.saved), c.config)
		defer c.store.Close()
	}
	defer c.pipeline.sources.Start(ctx)()
	c.pipeline.sources.WatchFiles()
	for ctx.Err() == nil {
		started := c.config.Clock.Now()
		snap, events := c.pipeline.poll(ctx)
		c.save(events)
		c.publish(snap, events)
		c.awaitPoll(ctx, started)
	}
}

// awaitPoll returns when the next poll is due.
func (c *Collector) awaitPoll(ctx context.Context, lastPoll time.Time) {
	sources := c.pipeline.sources
	stagesDue := c.pipeline.stateDeadline()
	if stagesDue.Before(lastPoll) { // the stages have run since, and wait for data that no faster poll brings
		stagesDue = time.Time{}
	}
	due := polldata.Earliest(lastPoll.Add(c.config.PollInterval), sources.Deadline(), stagesDue)
	c.wait(ctx, due, sources.Changes())
	c.wait(ctx, lastPoll.Add(minPollGap), nil)
}

// wait returns at a time, or on a change before that.
func (c *Collector) wait(ctx context.Context, until time.Time, changes <-chan struct{}) {
	clock := c.config.Clock
	timer := clock.NewTimer(until.Sub(clock.Now()))
	defer timer.Stop()
	if !clock.Now().Before(until) { // asked after the timer is set, so that no jump of the clock is missed
		return
	}
	select {
	case <-changes:
	case <-timer.C():
	case <-ctx.Done():
	}
}

func (c *Collector) publish(snap *snapshot.Snapshot, events []snapshot.Event) {
	if snap == nil {
		return
	}
	snap.Node = c.config.NodeName
	snap.PollInterval = c.config.PollInterval.Seconds()
	last := c.Snapshot()
	if len(snap.NotSeen) > 0 && (last == nil || !slices.Equal(last.Features, snap.Features)) {
		c.config.Logger.Info("Some things cannot be seen", "what", strings.Join(snap.NotSeen, " "))
	}
	if len(events) > 0 {
		c.config.OnEvents(events)
	}
	c.published.Store(snap)
	c.heartbeat.Store(&snap.TakenAt)
	for _, take := range c.onSnapshot {
		take(snap)
	}
}
