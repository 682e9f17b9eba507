package report_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/inprocess"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

// longestWait is enough to confirm every kind of finding.
const longestWait = 61 * time.Second

// watchedNode is a stand-in node and the real collector, with a clock that moves only when told to.
type watchedNode struct {
	*simnode.Node
	t         *testing.T
	clock     *clocktesting.FakeClock
	collector *inprocess.Collector
}

func webPod() simnode.Pod {
	return simnode.Pod{Namespace: "shop", Name: "web", Containers: []simnode.Container{{
		Name: "app", Size: simnode.Size{CPURequest: 400, MemoryRequest: 64 * mi, MemoryLimit: 256 * mi},
	}}}
}

// startNode runs some pods. The collector starts with the first call of after.
func startNode(t *testing.T, pods ...simnode.Pod) *watchedNode {
	t.Helper()
	clock := clocktesting.NewFakeClock(now())
	n := &watchedNode{Node: harness.StartNode(t, simnode.WithClock(clock)), t: t, clock: clock}
	n.SetName("node-1")
	n.must(n.PutPod(pods...))
	return n
}

func startRecorded(t *testing.T, step *recording.Step) *watchedNode {
	t.Helper()
	return &watchedNode{Node: step.StartNode(t), t: t, clock: clocktesting.NewFakeClock(step.RecordedAt)}
}

func (n *watchedNode) must(errs ...error) {
	n.t.Helper()
	harness.Must(n.t, errors.Join(errs...))
}

// after returns the snapshot of a poll at a later time.
func (n *watchedNode) after(wait time.Duration) *snapshot.Snapshot {
	n.t.Helper()
	if n.collector == nil {
		n.collector = inprocess.Start(n.t, n.Node, collector.Config{PodsSource: collector.PodsAPIServer, PollInterval: time.Second, Clock: n.clock})
		n.after(0)
	}
	n.clock.Step(wait)
	return n.waitFor(func(snap *snapshot.Snapshot) bool { return !snap.TakenAt.Before(n.clock.Now()) })
}

// until lets seconds pass, each with its poll, until a snapshot shows something.
func (n *watchedNode) until(shows func(*snapshot.Snapshot) bool) (snap *snapshot.Snapshot) {
	n.t.Helper()
	harness.Eventually(n.t, func() error {
		if snap = n.after(time.Second); !shows(snap) {
			return fmt.Errorf("it does not show in:\n%s", nodeText(n.t, snap))
		}
		return nil
	})
	return snap
}

func (n *watchedNode) waitFor(isWanted func(*snapshot.Snapshot) bool) (snap *snapshot.Snapshot) {
	n.t.Helper()
	harness.Eventually(n.t, func() error {
		if snap = n.collector.Snapshot(); snap == nil || !isWanted(snap) {
			return fmt.Errorf("no poll at %v", n.clock.Now())
		}
		return nil
	})
	return snap
}

func hasConfirmed(kind snapshot.FindingKind) func(*snapshot.Snapshot) bool {
	return func(snap *snapshot.Snapshot) bool {
		return slices.ContainsFunc(snap.Findings, func(f snapshot.Finding) bool { return f.Kind == kind && f.Confirmed })
	}
}
