package collector

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/internal/store"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// saved returns what the stages remember, or nothing before the first poll. Any goroutine may call it.
func (p *pipeline) saved() store.Saved {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.inputs == nil {
		return store.Saved{}
	}
	return store.Saved{At: p.polledAt, Records: records.Node{
		Devices:   p.inventory.Records(),
		Resizes:   records.Resizes{FromCheckpoints: !p.inputs.WatchesPods, Pods: p.resizes.Records(), Workloads: p.counter.Records()},
		Aftermath: p.history.Records(),
		Findings:  p.findings.Records(),
	}}
}

// restore gives the stages what an earlier exporter knew. It comes before the first poll.
func (p *pipeline) restore(saved store.Saved, config Config) {
	if saved.At.IsZero() {
		return
	}
	now := config.Clock.Now()
	p.inventory.Restore(saved.Records.Devices, saved.At)
	if config.canFollow(saved.Records.Resizes) {
		p.resizes.Restore(saved.Records.Resizes, saved.At, now)
		p.state.Pods = p.resizes.RestoredPods()
	}
	p.counter.Restore(saved.Records.Resizes.Workloads, now)
	p.history.Restore(saved.Records.Aftermath, saved.At)
	p.focus.Watched = p.history.Watched()
	p.restored = p.findings.Restore(saved.Records.Findings, saved.At)
}

// canFollow reports whether this exporter sees sizes as the last one did. Otherwise it could not compare them, and
// might never see an open resize end.
func (c Config) canFollow(saved records.Resizes) bool {
	if saved.FromCheckpoints {
		return c.PodsSource == PodsLogs && !c.DisableCheckpoints
	}
	return c.PodsSource == PodsAPIServer || c.PodsSource == PodsKubelet
}

// save tells the store of a poll that has run the stages.
func (c *Collector) save(events []snapshot.Event) {
	if c.store == nil || !c.pipeline.ranStages {
		return
	}
	c.store.Changed()
	if slices.ContainsFunc(events, costAPod) {
		c.store.Hurry()
	}
}

// costAPod is true for a resize whose pod was evicted, or for which others were preempted. Those pods are soon gone, and
// the next exporter could not find that out again.
func costAPod(event snapshot.Event) bool {
	closed, isClosed := event.(snapshot.ResizeClosed)
	return isClosed && (closed.EndedBy == snapshot.PodEvicted || len(closed.Preempted) > 0)
}
