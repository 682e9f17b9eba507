// Package demo holds the demo to what it is meant to show.
package demo

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/inprocess"
)

func TestTheDemoShowsItsFaultsAndNoOthersWithinTwoMinutes(t *testing.T) {
	// The node's clock moves first, so that a poll finds its counters written.
	nodeClock := clocktesting.NewFakeClock(time.Now())
	clock := clocktesting.NewFakeClock(nodeClock.Now())
	demo, err := simnode.StartDemo(simnode.WithClock(nodeClock))
	harness.Must(t, err)
	t.Cleanup(func() { harness.Must(t, demo.Close()) })
	running := inprocess.Start(t, demo.Node, collector.Config{Clock: clock, KubeletURL: demo.KubeletURL(), PollInterval: time.Second})
	var snap *snapshot.Snapshot
	for range 2 * simnode.DemoRound / time.Second {
		harness.Eventually(t, func() error {
			if snap = running.Snapshot(); snap == nil || !snap.TakenAt.Equal(clock.Now()) {
				return errors.New("no poll")
			}
			return nil
		})
		nodeClock.Step(time.Second)
		harness.Must(t, demo.CatchUp())
		clock.Step(time.Second)
	}

	var found []string
	for _, finding := range snap.Findings {
		if finding.Confirmed {
			found = append(found, string(finding.Kind)+" "+finding.Subject)
		}
		if finding.Kind == snapshot.KindOOMAfterResize && (finding.Advice == nil || finding.Advice.Patch == "") {
			t.Errorf("there is no line in %+v", finding)
		}
	}
	slices.Sort(found)
	if diff := cmp.Diff([]string{
		"conflict intel.com/sriov", "cpus_disturbed edge/gateway-0", "device_lost intel.com/sriov", "device_tainted accel.example.com/demo-node/accel-3",
		"device_unavailable ml/ranker-0", "device_unhealthy ml/transcriber-0",
		"drift edge/flow-logger-x4b7q", "drift shop/payments-7b9c4d6f88-m5q2w", "drift shop/search-0",
		"oom_after_resize shop/sessions-0", "resize ml/trainer-0", "resize shop/cache-0", "resize shop/web-6d8f7c9b54-k2x7p",
		"stale_limit shop/orders-0", "throttled_after_resize shop/feed-0",
	}, found); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
	if snap.Config == nil || len(snap.RecentResizes) < 3 || len(snap.NotSeen) != 2 { // a DeviceTaintRule, and the pressure that its cgroups lack
		t.Errorf("got the configuration %+v and %d recent resizes. Not seen: %q", snap.Config, len(snap.RecentResizes), snap.NotSeen)
	}
}
