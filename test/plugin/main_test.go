// Package plugin tests kubectl-podresources, through a stand-in API server and the exporter's own routes.
package plugin

import (
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/web"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
	"github.com/podresources/podresources-exporter/test/harness/standin"
)

const binaryVariable = "PODRESOURCES_TEST_PLUGIN"

func TestMain(m *testing.M) { os.Exit(harness.MainFor(m, "kubectl-podresources", binaryVariable)) }

func command(t testing.TB, cluster *standin.Cluster, args ...string) *exec.Cmd {
	t.Helper()
	plugin := exec.CommandContext(t.Context(), os.Getenv(binaryVariable), append(args, "--kubeconfig="+cluster.Kubeconfig)...)
	plugin.Env = []string{"HOME=" + t.TempDir()}
	return plugin
}

// serving returns the exporter's routes, with a snapshot under another node's name.
func serving(t testing.TB, name string, snap *snapshot.Snapshot) standin.Node {
	t.Helper()
	renamed := *snap
	renamed.Node = name
	handler, err := web.Routes{
		MetricsPath: "/metrics", Metrics: http.NotFoundHandler(), Snapshot: func() *snapshot.Snapshot { return &renamed },
		JSON: report.Snapshot, Logger: slog.New(slog.DiscardHandler),
	}.Handler()
	harness.Must(t, err)
	node := standin.Node{Name: name, Labels: map[string]string{"name": name}, Exporter: handler}
	for _, pod := range slices.Concat(snap.Pods, snap.Rejected) {
		node.Pods = append(node.Pods, pod.String())
	}
	return node
}

func snapshotOf(t testing.TB, node *simnode.Node, now time.Time) *snapshot.Snapshot {
	t.Helper()
	reader, err := collector.New(collector.Config{
		NodeName: node.Name(), RootFS: node.Root(), Kubeconfig: node.Kubeconfig(), PollTimeout: harness.Patience, Clock: clocktesting.NewFakeClock(now),
	})
	harness.Must(t, err)
	return reader.Once(t.Context())
}

// recorded returns a recorded step, five minutes on.
func recorded(t testing.TB, release, name string) *snapshot.Snapshot {
	t.Helper()
	step := recording.MustLoad(t, release, name)
	return snapshotOf(t, step.StartNode(t), step.RecordedAt.Add(5*time.Minute))
}
