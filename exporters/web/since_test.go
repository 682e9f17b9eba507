package web

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestSinceLeavesOutTheOlderResizes(t *testing.T) {
	now := time.Date(2026, 3, 9, 10, 0, 0, 0, time.UTC)
	snap := &snapshot.Snapshot{TakenAt: now, State: &snapshot.State{RecentSince: now.Add(-72 * time.Hour), RecentResizes: []snapshot.ClosedResize{
		{End: now.Add(-time.Minute)}, {End: now.Add(-time.Hour)}, {End: now.Add(-50 * time.Hour)},
	}}}
	for _, test := range []struct{ since, want string }{
		{"0s", "0 in 0s"},
		{"1h", "2 in 1h0m0s"},
		{"2d", "2 in 48h0m0s"},
		{"1w", "3 in 72h0m0s"},
		{"", "3 in 72h0m0s"},
		{"-1h", "since is no duration; give one such as 30m or 2d"},
	} {
		part, err := excerpt(snap, url.Values{"topic": {"resizes"}, "since": {test.since}})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(len(part.RecentResizes), " in ", now.Sub(part.RecentSince))
		}
		if got != test.want {
			t.Errorf("since=%s: got %q, want %q", test.since, got, test.want)
		}
	}
}
