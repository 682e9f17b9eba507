package findings

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// mayStillHold reports whether a confirmed finding that no check has returned is only out of sight.
func (n *node) mayStillHold(old *dated, rule *snapshot.Rule) bool {
	if n.anyHasGone(old.AllPods()) {
		return false
	}
	return n.anyIsDown(old.sourcesToClear(rule), old.Subject) || n.cannotCountLostDevices(old)
}

// sourcesToClear are those that must all answer for the finding to clear.
func (d *dated) sourcesToClear(rule *snapshot.Rule) []snapshot.SourceName {
	sources := slices.Concat(rule.Needs, rule.NeedsToClear)
	if d.restsOnNode {
		sources = append(sources, snapshot.SourceNode)
	}
	return sources
}

func (n *node) anyIsDown(sources []snapshot.SourceName, subject string) bool {
	return slices.ContainsFunc(sources, func(source snapshot.SourceName) bool { return n.IsDown(source, subject) })
}

// anyHasGone reports whether fresh status lacks one of some pods.
func (n *node) anyHasGone(pods []snapshot.PodRef) bool {
	return n.HasFreshStatus() && slices.ContainsFunc(pods, func(ref snapshot.PodRef) bool { return n.State.Pod(ref) == nil })
}
