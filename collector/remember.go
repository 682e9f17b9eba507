package collector

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/internal/store"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// records returns what the stages remember.
func (p *pipeline) records() records.Node {
	var node records.Node
	node.Devices = p.inventory.Records()
	node.Resizes = records.Resizes{FromCheckpoints: !p.inputs.WatchesPods, Pods: p.resizes.Records(), Workloads: p.counter.Records()}
	node.Aftermath = p.history.Records()
	node.Findings = p.findings.Records()
	return node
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

// save hands the store what is known after a poll.
func (c *Collector) save(snap *snapshot.Snapshot, events []snapshot.Event) {
	if c.store == nil || snap == nil {
		return
	}
	if !c.pipeline.ranStages {
		c.store.Confirm(snap.TakenAt)
		return
	}
	c.store.Save(store.Saved{At: snap.TakenAt, Records: c.pipeline.records()})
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
