package collector

import (
	"context"
	"sync"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/lifecycle"
	"github.com/podresources/podresources-exporter/collector/internal/source/checkpoint"
	"github.com/podresources/podresources-exporter/collector/internal/source/pods"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// minPollGap spares the rate limit that all the node's pod-resources clients share.
	minPollGap = 500 * time.Millisecond
	redialGap  = 1500 * time.Millisecond
)

// Run polls until ctx ends: at start, on a timer, and soon after a pod or a checkpoint changes.
func (c *Collector) Run(ctx context.Context) {
	defer c.start(ctx)()
	var files *checkpoint.Watcher
	if !c.config.DisableCheckpoints {
		var err error
		if files, err = checkpoint.NewWatcher(c.config.KubeletRootDir); err != nil {
			c.config.Logger.Warn("Cannot watch the checkpoints, so only the timer notices their changes", "err", err,
				"remedy", "raise fs.inotify.max_user_instances on the node")
		}
		defer files.Close()
	}
	for ctx.Err() == nil {
		files.Rearm()
		started := c.clock.Now()
		c.poll(ctx)
		c.awaitPoll(ctx, started, files.Changes())
	}
}

// start follows the pods until the function that it returns is called. It waits for their first list or failure.
func (c *Collector) start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	if watch := c.sources.watch; watch != nil {
		running.Go(func() {
			watch.follower.Run(ctx, func(update pods.Update) {
				select {
				case watch.updates <- podUpdate{Update: update, arrival: c.clock.Now()}:
				case <-ctx.Done():
				}
			})
		})
		select {
		case update := <-watch.updates:
			c.apply(ctx, update)
		case <-ctx.Done():
		}
	}
	return func() {
		cancel()
		running.Wait()
		c.sources.close()
	}
}

// awaitPoll takes pod events as they come, until the next poll is due.
func (c *Collector) awaitPoll(ctx context.Context, lastPoll time.Time, fileChanges <-chan struct{}) {
	due := lifecycle.Earliest(lastPoll.Add(c.config.PollInterval), lifecycle.Earliest(c.node.deadline, c.sources.nextExpiry()))
	if failure := c.sources.list.Failure; failure != nil && (failure.Reason == snapshot.ReasonAbsent || failure.Reason == snapshot.ReasonUnavailable) {
		due = lifecycle.Earliest(due, lastPoll.Add(redialGap))
	}
	for soonest := lastPoll.Add(minPollGap); ctx.Err() == nil; {
		if due.Before(soonest) {
			due = soonest
		}
		timer := c.clock.NewTimer(due.Sub(c.clock.Now()))
		if !c.clock.Now().Before(due) { // asked after the timer is set, so that no jump of the clock is missed
			timer.Stop()
			return
		}
		select {
		case update := <-c.sources.podUpdates():
			if c.apply(ctx, update) {
				due = soonest
			}
		case <-fileChanges:
			due = soonest
		case <-timer.C():
			return
		case <-ctx.Done():
		}
		timer.Stop()
	}
}

// apply takes one step of the pod watch, and reports whether that calls for a poll.
func (c *Collector) apply(ctx context.Context, update podUpdate) bool {
	watch := c.sources.watch
	if update.Kind == pods.Synced || update.Kind == pods.Failed {
		watch.record(update.arrival, update.Failure)
	}
	// The kubelet writes its checkpoints before the status, so an event must not be judged against older ones.
	if c.sources.checkpoints != nil && c.node.concernsResize(update.Update) {
		c.sources.readCheckpoints(ctx)
	}
	return c.node.apply(update.arrival, update.Update, c.sources.believed.trusted)
}

func (c *Collector) poll(ctx context.Context) {
	started := c.clock.Now()
	c.sources.readAll(ctx, c.node)
	if ctx.Err() != nil {
		return // shutting down is no failure of a source
	}
	for range len(c.sources.podUpdates()) {
		c.apply(ctx, <-c.sources.podUpdates())
	}
	now := c.clock.Now()
	state := c.node.state(now, c.sources.inputs(now))
	health, change := c.sources.health(started, now)
	events := c.node.takeEvents()
	if change != nil {
		events = append(events, *change)
	}
	if len(events) > 0 {
		c.config.OnEvents(events)
	}
	c.published.Store(&snapshot.Snapshot{Node: c.config.NodeName, TakenAt: now, Sources: health, Outcomes: c.node.tracker.Outcomes(), State: state})
	c.heartbeat.Store(&now)
}
