package collector

import (
	"context"

	"github.com/podresources/podresources-exporter/collector/internal/source/cgroup"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Previewer answers the questions of a preview. It is safe from any goroutine.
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

// Preview returns what decides a resize of some pods, or nil before the first snapshot. With measure it also reads what
// they use now, which takes a second or two.
func (p *Previewer) Preview(ctx context.Context, chosen snapshot.Selection, measure bool) *snapshot.Snapshot {
	snap := p.node.Snapshot()
	if snap == nil {
		return nil
	}
	var pods []*snapshot.Pod
	for i := range snap.Pods {
		if chosen.Matches(&snap.Pods[i]) {
			pods = append(pods, &snap.Pods[i])
		}
	}
	var usage []snapshot.Usage
	if measure && p.meter != nil && len(pods) > 0 {
		usage = p.meter.Read(ctx, pods)
	}
	// A poll may have ended meanwhile.
	excerpt := p.node.Snapshot().PreviewExcerpt(chosen)
	excerpt.Usage = usage
	return excerpt
}
