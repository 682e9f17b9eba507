package faults

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
)

func TestAWrongSettingEndsTheProgramWithItsCause(t *testing.T) {
	t.Parallel()
	node := harness.StartNode(t)
	dir := t.TempDir()
	missing, garbled := filepath.Join(dir, "missing"), filepath.Join(dir, "garbled")
	harness.Must(t, os.WriteFile(garbled, []byte("clusters: [{"), 0o600))
	for flag, cause := range map[string]string{
		"--no-such-flag":                "no-such-flag",
		"--pods.source=etcd":            "etcd",
		"--poll.interval=soon":          "soon",
		"--poll.interval=0s":            "poll.interval",
		"--poll.timeout=-1s":            "poll.timeout",
		"--kubelet.max-reply-size=lots": "lots",
		"--metrics.exclude=(":           "missing closing )",
		"--metrics.sizes=some":          "some",
		"--metrics.max-device-ids=-1":   "metrics.max-device-ids",
		"--web.config.file=" + missing:  missing,
		"--web.telemetry-path=/healthz": "web.telemetry-path",
		"--kubeconfig=" + missing:       missing,
		"--kubeconfig=" + garbled:       garbled,
		"--kubeconfig=" + node.Root():   node.Root(),
	} {
		result := harness.Run(t, node, flag, "--web.listen-address=127.0.0.1:0")
		if result.ExitCode == 0 || !strings.Contains(result.Stderr, cause) || strings.Contains(result.Stderr, "goroutine ") {
			t.Errorf("%s gave exit code %d and %q, want a failure that names %q", flag, result.ExitCode, result.Stderr, cause)
		}
	}
}

func TestNoTracingVariableStopsTheMetrics(t *testing.T) {
	t.Parallel()
	exporter := harness.StartWithEnv(t, startScene(t), []string{"OTEL_TRACES_EXPORTER=otlp", "OTEL_SDK_DISABLED=0", "OTEL_EXPORTER_OTLP_CERTIFICATE=missing.pem"})
	harness.Must(t, exporter.Scrape(t).Expect(1, sourceUp, "source=pods"))
	if log := exporter.Log(); !strings.Contains(log, "OTEL_SDK_DISABLED") || !strings.Contains(log, "Tracing is off") {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestInspectFailsWhereNothingCanBeRead(t *testing.T) {
	t.Parallel()
	if result := harness.Run(t, nil, "inspect"); result.ExitCode != 2 || !strings.Contains(result.Stdout, "source is down") {
		t.Errorf("got %+v", result)
	}
}
