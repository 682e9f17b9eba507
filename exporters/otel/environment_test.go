package otel_test

import (
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/podresources/podresources-exporter/exporters/otel"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// newExporter sees only the given OTEL_* variables, each as "NAME=value".
func newExporter(t *testing.T, console io.Writer, env ...string) (*otel.Exporter, error) {
	t.Helper()
	return newLoggingExporter(t, console, io.Discard, env...)
}

func newLoggingExporter(t *testing.T, console, log io.Writer, env ...string) (*otel.Exporter, error) {
	t.Helper()
	for _, inherited := range os.Environ() {
		if name, _, _ := strings.Cut(inherited, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	exporter, err := otel.New(t.Context(), otel.Config{Node: "node-1", Version: "1.2.3", Logger: slog.New(slog.NewTextHandler(log, nil)), Console: console})
	if exporter != nil {
		t.Cleanup(func() { exporter.Shutdown(t.Context()) })
	}
	return exporter, err
}

// No test here sends a span over OTLP, so this is never dialled.
const endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT=https://collector.invalid:4318"

func TestWhenTracingIsOn(t *testing.T) {
	const grpc = "OTEL_EXPORTER_OTLP_PROTOCOL=grpc"
	for _, c := range []struct {
		on  bool
		env []string
	}{
		{false, nil},
		{false, []string{"OTEL_SERVICE_NAME=x", "OTEL_BSP_MAX_QUEUE_SIZE=unused"}},
		{false, []string{endpoint, "OTEL_SDK_DISABLED=TRUE"}},
		{false, []string{endpoint, "OTEL_TRACES_EXPORTER=none"}},
		{true, []string{endpoint, "OTEL_SDK_DISABLED=false"}},
		{true, []string{"OTEL_TRACES_EXPORTER=console"}},
		{true, []string{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=http://collector.invalid/v1/traces"}},
		{true, []string{grpc, "OTEL_EXPORTER_OTLP_ENDPOINT=collector.invalid:4317"}},
		{true, []string{endpoint, "OTEL_EXPORTER_OTLP_PROTOCOL=overruled", "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=grpc"}},
		{true, []string{endpoint, "OTEL_EXPORTER_OTLP_HEADERS=authorization=Basic%20YTpi==, x-team = a"}},
	} {
		t.Run(strings.Join(c.env, " "), func(t *testing.T) {
			exporter, err := newExporter(t, io.Discard, c.env...)
			if err != nil || (exporter != nil) != c.on {
				t.Errorf("got on=%t and error %v, want on=%t", exporter != nil, err, c.on)
			}
		})
	}
}

const secret = "hunter2"

func TestAStrayValueIsAWarningThatQuotesNoSecret(t *testing.T) {
	for _, env := range [][]string{
		{"OTEL_SDK_DISABLED=0"},
		{"OTEL_TRACES_EXPORTER=zipkin"},
		{"OTEL_EXPORTER_OTLP_PROTOCOL=http"},
		{"OTEL_EXPORTER_OTLP_HEADERS=Authorization: Bearer " + secret},
		{"OTEL_EXPORTER_OTLP_HEADERS=Bearer " + secret + "=="},
		{"OTEL_EXPORTER_OTLP_HEADERS=key=" + secret + "%zz"},
		{"OTEL_EXPORTER_OTLP_TIMEOUT=10s"},
		{"OTEL_TRACES_SAMPLER=xray"},
		{"OTEL_TRACES_SAMPLER_ARG=NaN", "OTEL_TRACES_SAMPLER=parentbased_traceidratio"},
		{"OTEL_BSP_MAX_QUEUE_SIZE=4000000000"},
		{"OTEL_BSP_MAX_EXPORT_BATCH_SIZE=-1"},
		{"OTEL_BSP_SCHEDULE_DELAY=0"},
		{"OTEL_RESOURCE_ATTRIBUTES=a=b,"},
	} {
		t.Run(env[0], func(t *testing.T) {
			var log strings.Builder
			exporter, err := newLoggingExporter(t, io.Discard, &log, append([]string{endpoint}, env...)...)
			if exporter == nil || err != nil || !strings.Contains(log.String(), "level=WARN") || strings.Contains(log.String(), secret) {
				t.Errorf("tracing is on: %t, with the error %v and the log:\n%s", exporter != nil, err, &log)
			}
		})
	}
}

func TestWhatWouldWeakenTheConnectionTurnsTracingOff(t *testing.T) {
	notPEM := filepath.Join(t.TempDir(), "not.pem")
	if err := os.WriteFile(notPEM, []byte(secret), 0o600); err != nil {
		t.Fatal(err)
	}
	// The first variable of each case is the one to be named.
	for _, env := range [][]string{
		{"OTEL_EXPORTER_OTLP_ENDPOINT=192.0.2.1:4317", "OTEL_EXPORTER_OTLP_PROTOCOL=grpc"},
		{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=https://me:" + secret + "@collector.invalid"},
		{"OTEL_EXPORTER_OTLP_CERTIFICATE=" + notPEM},
		{"OTEL_EXPORTER_OTLP_CERTIFICATE=" + notPEM + ".missing"},
		{"OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE=" + notPEM},
		{"OTEL_EXPORTER_OTLP_CLIENT_KEY=" + secret, "OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE=" + notPEM},
		{"OTEL_EXPORTER_OTLP_CLIENT_KEY=" + notPEM, "OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE=" + notPEM},
	} {
		name, _, _ := strings.Cut(env[0], "=")
		t.Run(name, func(t *testing.T) {
			exporter, err := newExporter(t, io.Discard, append([]string{endpoint}, env...)...)
			if exporter != nil || err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), secret) {
				t.Errorf("%q gave the error %v", env, err)
			}
		})
	}
}
