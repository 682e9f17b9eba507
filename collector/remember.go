package collector

import (
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/internal/store"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// records returns what the stages remember.
func (p *pipeline) records() records.Node {
	var node records.Node
	node.Findings = p.findings.Records()
	return node
}

// restore gives the stages what an earlier exporter knew. It comes before the first poll.
func (p *pipeline) restore(saved store.Saved) {
	if saved.At.IsZero() {
		return
	}
	p.restored = p.findings.Restore(saved.Records.Findings, saved.At)
}

// save hands the store what is known after a poll.
func (c *Collector) save(snap *snapshot.Snapshot) {
	if c.store == nil || snap == nil {
		return
	}
	if !c.pipeline.ranStages {
		c.store.Confirm(snap.TakenAt)
		return
	}
	c.store.Save(store.Saved{At: snap.TakenAt, Records: c.pipeline.records()})
}
