package cluster_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/cmd/internal/manifest"
	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/cluster"
	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/inprocess"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func TestWhatAnExporterReallySaysIsNeverWithheld(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"1.31.4", "1.38.0-rc.0"} {
		step := recording.MustLoad(t, release, "3-stuck")
		config := collector.Config{Clock: clocktesting.NewFakeClock(step.RecordedAt.Add(5 * time.Minute))}
		exporter := inprocess.Start(t, step.StartNode(t), config)
		harness.Eventually(t, func() error {
			if exporter.Snapshot() == nil {
				return errors.New("no poll yet")
			}
			return nil
		})
		snap := exporter.Snapshot()
		var sent, got strings.Builder
		harness.Must(t, report.Snapshot(&sent, snap))
		decoded, problem := cluster.Decode([]byte(sent.String()), snap.Node, snap.TakenAt)
		if problem != nil {
			t.Fatal(problem)
		}
		if harness.Must(t, report.Snapshot(&got, decoded)); got.String() != sent.String() {
			t.Errorf("%s: sent:\n%s\ngot:\n%s", release, &sent, &got)
		}
	}
}

// An exporter on a node that someone has taken over can answer anything.
func FuzzAReply(f *testing.F) {
	f.Add([]byte(`{"node":"n","findings":[{"kind":"drift","pod":{}}],"sources":[{"name":"pods","up":true},{"name":"podresources","up":true},{"name":"allocatable","up":true}],
"pods":[{"resize":{"stuck":true,"advice":{"headroom":[{}]}},"containers":[{"holding":{"devices":[{"devices":[{}]}],"draDevices":[{}]}}]}],
"recentSince":"2026-01-01T00:00:00Z","recentResizes":[{"aftermath":[{}]}],"rejected":[{}],"numa":[{"resource":"a/b","free":1}],"draPools":[{"devices":[{"free":true}]}],"cpus":[{}]}`))
	pods, err := manifest.Read([]string{"cpu=1", "memory=1Gi", "a/b=1"}, "", nil)
	harness.Must(f, err)
	f.Fuzz(func(t *testing.T, reply []byte) {
		snap, problem := cluster.Decode(reply, "", time.Time{})
		if problem != nil {
			return
		}
		var text strings.Builder
		options := clusterreport.Options{Wide: true}
		for _, into := range []clusterreport.Cluster{
			clusterreport.Findings(options), clusterreport.Resizes(options), clusterreport.RecentResizes(options, 0), clusterreport.Devices(options, false), clusterreport.Devices(options, true), clusterreport.Fit(options, pods),
		} {
			into.Add(snap)
			_, err := into.Write(&text, nil)
			harness.Must(t, err)
		}
		if harness.Must(t, report.Node(&text, snap, options.Options)); strings.Contains(text.String(), "\x1b") {
			t.Error("the reply's text reached the terminal as a control sequence")
		}
	})
}
