package findings

import (
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// isOutOfSight reports whether the checks could not have returned a finding, if it still holds.
func (n *node) isOutOfSight(old *dated, rule *snapshot.Rule) bool {
	return n.anyIsDown(old.sourcesToClear(rule), old.Subject) ||
		slices.ContainsFunc(old.SeenWith, n.isAwaited) ||
		n.cannotCountLostDevices(old) ||
		n.cannotCompareWithTemplate(old)
}

// timeToTell is how long a new exporter must look before it can say that an earlier one's finding has gone.
func (n *node) timeToTell(old *dated, rule *snapshot.Rule) time.Duration {
	// A kubelet that is starting lists too little, and a new exporter has no earlier list to fill the gaps from.
	if !n.Inventory.ListIsWhole && slices.Contains(old.SeenWith, snapshot.SourcePodResources) {
		return max(rule.MeasuredOver, polldata.RestartGrace)
	}
	return rule.MeasuredOver
}

// sourcesToClear are those that must all answer for the finding to clear.
func (d *dated) sourcesToClear(rule *snapshot.Rule) []snapshot.SourceName {
	sources := slices.Concat(rule.Needs, rule.NeedsToClear)
	if d.RestsOnNode {
		sources = append(sources, snapshot.SourceNode)
	}
	return sources
}

// sourcesSeenWith returns those of a finding's sources that have answered. A check does without the others.
func (n *node) sourcesSeenWith(finding *dated, rule *snapshot.Rule) (answered []snapshot.SourceName) {
	names := finding.sourcesToClear(rule)
	if finding.Pod != nil { // a pod's UID is a part of the finding's ID
		names = append(names, snapshot.SourcePods)
	}
	for _, name := range names {
		if name == snapshot.FileOfCPUs || name == snapshot.FilesOfSizes || name == snapshot.FileOfSubject {
			name = snapshot.SourceCheckpoints
		}
		if n.hasAnswered(name) && !slices.Contains(answered, name) {
			answered = append(answered, name)
		}
	}
	return answered
}

// hasAnswered reports whether a source has ever given this exporter data.
func (n *node) hasAnswered(name snapshot.SourceName) bool {
	if name == snapshot.SourceCheckpoints && n.Files.Value != nil { // one damaged file fails the source, and hides no other
		return true
	}
	source := n.Source(name)
	return source.Up || !source.LastSuccess.IsZero()
}

// isAwaited reports whether a source is in use, and has failed since the exporter started.
func (n *node) isAwaited(name snapshot.SourceName) bool { return n.Reads(name) && !n.hasAnswered(name) }

func (n *node) anyIsDown(sources []snapshot.SourceName, subject string) bool {
	return slices.ContainsFunc(sources, func(source snapshot.SourceName) bool { return n.IsDown(source, subject) })
}

// anyHasGone reports whether fresh status lacks one of some pods.
func (n *node) anyHasGone(pods []snapshot.PodRef) bool {
	return n.HasFreshStatus() && slices.ContainsFunc(pods, func(ref snapshot.PodRef) bool { return n.State.Pod(ref) == nil })
}
