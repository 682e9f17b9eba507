package relay

import (
	"errors"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
)

func TestADeadRelayIsOneRootFindingAlsoAfterARestart(t *testing.T) {
	t.Parallel()
	const root = "podresources_root_finding_timestamp_seconds"
	node := steadyNode(t)
	relay := startRelay(t, node, "-pods-api")
	flags := relay.exporterFlags("--pods.source=kubelet", "--poll.interval=500ms", "--state.dir="+t.TempDir())
	expectOneRoot := func(exporter *harness.Exporter) {
		t.Helper()
		harness.Eventually(t, func() error {
			metrics := exporter.Scrape(t)
			polledAt := metrics.Select("podresources_poll_timestamp_seconds").Sum()
			if polledAt == 0 || len(metrics.Select(root)) != 1 || len(metrics.Select("podresources_finding", "kind=source_down")) != 4 {
				return errors.New(metrics.Select(root).String() + metrics.Select("podresources_finding").String())
			}
			return metrics.Expect(polledAt, root, "kind=source_down", "subject=podresources")
		})
	}

	first := harness.Start(t, node, flags...)
	harness.Must(t, first.WaitFor(t, 1, sourceUp, "source=podresources").ExpectNone(root))
	harness.Must(t, relay.Stop())
	expectOneRoot(first)
	since := first.Snapshot(t).Findings[0].Since
	harness.Must(t, first.Stop())

	next := harness.Start(t, node, flags...)
	expectOneRoot(next)
	if got := next.Snapshot(t).Findings[0].Since; since.IsZero() || !got.Equal(since) {
		t.Errorf("it is down since %s, and was since %s", got, since)
	}
}
