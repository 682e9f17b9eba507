package snapshot_test

import (
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestWasResizedByHand(t *testing.T) {
	started := time.Unix(1000, 0)
	for name, test := range map[string]struct {
		askedBy     string
		outcome     snapshot.Outcome
		historyFrom time.Duration
		want        bool
	}{
		"never":                              {"", "", 0, false},
		"before the history":                 {"kubectl-patch", "", time.Hour, true},
		"by a script":                        {"OpenAPI-Generator", snapshot.Completed, -time.Hour, true},
		"on a cluster that names no manager": {"", snapshot.Completed, -time.Hour, true},
		"by the VPA":                         {"updater", snapshot.Completed, -time.Hour, false},
		"its one resize was taken back":      {"kubectl-patch", snapshot.Reverted, -time.Hour, false},
		"the last of perhaps several was":    {"kubectl-patch", snapshot.Reverted, time.Hour, true},
	} {
		pod := &snapshot.Pod{Status: &snapshot.PodStatus{StartedAt: started, ResizeAskedBy: test.askedBy}}
		if test.askedBy != "" {
			pod.Status.ResizeAskedAt = started
		}
		state := &snapshot.State{RecentSince: started.Add(test.historyFrom)}
		if test.outcome != "" {
			state.RecentResizes = []snapshot.ClosedResize{{Outcome: test.outcome}}
		}
		if got := state.WasResizedByHand(pod); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
