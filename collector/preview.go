package collector

import (
	"context"

	"github.com/podresources/podresources-exporter/collector/internal/source/cgroup"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Previewer reads what a preview needs and no poll has. It is safe from any goroutine.
type Previewer struct {
	node *Collector
	// meter is nil where no cgroups are read.
	meter *cgroup.Meter
}

// NewPreviewer returns a Previewer of a collector's node.
func NewPreviewer(node *Collector) *Previewer {
	if node.config.DisableCgroups {
		return &Previewer{node: node}
	}
	return &Previewer{node: node, meter: cgroup.NewMeter(node.config.CgroupfsDir, node.config.Clock)}
}

// Measure returns what some pods use now, as far as that can be read. It takes a second or two.
func (p *Previewer) Measure(ctx context.Context, chosen snapshot.Selection) []snapshot.Usage {
	snap := p.node.Snapshot()
	if snap == nil || p.meter == nil {
		return nil
	}
	var pods []*snapshot.Pod
	for i := range snap.Pods {
		if chosen.Matches(&snap.Pods[i]) {
			pods = append(pods, &snap.Pods[i])
		}
	}
	if len(pods) == 0 {
		return nil
	}
	return p.meter.Read(ctx, pods)
}
