// Package plugin tests kubectl-podresources, through a stand-in API server and the exporter's own routes.
package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// serving returns the exporter's routes, with a snapshot under another node's name. Its clock stands at the
// snapshot's time.
func serving(t testing.TB, name string, snap *snapshot.Snapshot) standin.Node {
	t.Helper()
	renamed := *snap
	renamed.Node = name
	handler, err := web.Routes{
		MetricsPath: "/metrics", Metrics: http.NotFoundHandler(), Snapshot: func() *snapshot.Snapshot { return &renamed },
		Measure: func(context.Context, snapshot.Selection) []snapshot.Usage { return renamed.Usage },
		JSON:    report.Snapshot, Logger: slog.New(slog.DiscardHandler),
	}.Handler()
	harness.Must(t, err)
	node := standin.Node{Name: name, Labels: map[string]string{"name": name}, Exporter: sentAt(snap.TakenAt, handler)}
	for _, pod := range slices.Concat(snap.Pods, snap.Rejected) {
		node.Pods = append(node.Pods, corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}, Spec: corev1.PodSpec{NodeName: name}})
	}
	return node
}

func sentAt(now time.Time, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Date", now.UTC().Format(http.TimeFormat))
		next.ServeHTTP(w, r)
	})
}

// edited returns a copy of a snapshot with a change, and leaves the original as it was.
func edited(t testing.TB, snap *snapshot.Snapshot, change func(*snapshot.Snapshot)) *snapshot.Snapshot {
	t.Helper()
	var copied snapshot.Snapshot
	asJSON, err := json.Marshal(snap)
	harness.Must(t, errors.Join(err, json.Unmarshal(asJSON, &copied)))
	change(&copied)
	return &copied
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
