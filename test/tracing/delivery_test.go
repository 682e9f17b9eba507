package tracing_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/otel"
	"github.com/podresources/podresources-exporter/test/harness"
)

// These tests drive the package itself, where the number of spans is exact and leaks can be seen.

// tracer's log may be read only after Shutdown.
type tracer struct {
	*otel.Exporter
	log bytes.Buffer
}

func startTracer(t *testing.T, protocol string, env ...string) (*tracer, *server) {
	t.Helper()
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, before) })
	collector := startServer(t, protocol, nil)
	for _, inherited := range os.Environ() {
		if name, _, _ := strings.Cut(inherited, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	for _, variable := range append(collector.env, env...) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	tr := &tracer{}
	var err error
	tr.Exporter, err = otel.New(t.Context(), otel.Config{Node: "node-1", Logger: slog.New(slog.NewTextHandler(&tr.log, nil))})
	harness.Must(t, err)
	t.Cleanup(func() { tr.Shutdown(t.Context()) })
	return tr, collector
}

func (tr *tracer) send(spans int) {
	events := make([]snapshot.Event, spans)
	for i := range events {
		// One invalid byte must not cost the batch.
		events[i] = snapshot.Assigned{Pod: snapshot.PodRef{Namespace: "ml", Name: "job\xff"}, At: time.Now()}
	}
	tr.Export(events)
}

func (tr *tracer) waitForDropped(t *testing.T, want uint64) {
	t.Helper()
	harness.Eventually(t, func() error {
		if got := tr.Dropped(); got != want {
			return fmt.Errorf("%d spans were dropped, want %d", got, want)
		}
		return nil
	})
}

func TestShutdownSendsWhatIsQueued(t *testing.T) {
	forBothProtocols(t, func(t *testing.T, protocol string) {
		tr, collector := startTracer(t, protocol, "OTEL_BSP_SCHEDULE_DELAY=3600000")
		tr.send(10)
		tr.Shutdown(t.Context())
		if got := len(collector.named("")); got != 10 || tr.Dropped() != 0 {
			t.Errorf("%d of 10 spans arrived, and %d were dropped", got, tr.Dropped())
		}
	})
}

func TestOnlyTheRejectedSpansOfABatchAreDropped(t *testing.T) {
	forBothProtocols(t, func(t *testing.T, protocol string) {
		for answer, rejected := range map[mood]int{rejectingOne: 1, warning: 0} {
			t.Run(fmt.Sprint(rejected), func(t *testing.T) {
				tr, collector := startTracer(t, protocol, "OTEL_BSP_SCHEDULE_DELAY=3600000")
				collector.become(answer)
				tr.send(10)
				tr.Shutdown(t.Context())
				if got := len(collector.named("")); got != 10-rejected || tr.Dropped() != uint64(rejected) {
					t.Errorf("%d of 10 spans arrived, and %d were dropped; want %d dropped", got, tr.Dropped(), rejected)
				}
			})
		}
	})
}

func TestAFullQueueDropsAndShutdownCountsTheRest(t *testing.T) {
	forBothProtocols(t, func(t *testing.T, protocol string) {
		tr, collector := startTracer(t, protocol, "OTEL_BSP_MAX_QUEUE_SIZE=8", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=2",
			"OTEL_EXPORTER_OTLP_TIMEOUT=3600000", "OTEL_BSP_EXPORT_TIMEOUT=3600000")
		collector.become(hanging)
		tr.send(100)
		tr.waitForDropped(t, 92)

		ended, end := context.WithCancel(t.Context())
		end()
		tr.Shutdown(ended) // a starved machine may outlast its patience, and the count is what matters
		tr.waitForDropped(t, 100)
	})
}

func TestOnlyChangesOfHealthAreLogged(t *testing.T) {
	forBothProtocols(t, func(t *testing.T, protocol string) {
		tr, collector := startTracer(t, protocol)
		collector.become(refusing)
		for sent := range uint64(3) {
			tr.send(1)
			tr.waitForDropped(t, sent+1)
		}
		collector.become(accepting)
		for sent := range 3 {
			tr.send(1)
			collector.waitFor(t, sent+1, "")
		}
		tr.Shutdown(t.Context())
		lines := strings.Split(strings.TrimSpace(tr.log.String()), "\n")
		if len(lines) != 3 || !strings.Contains(lines[1], "who are you") || !strings.Contains(lines[2], "again") {
			t.Errorf("want a line each for the start, the failure and the recovery, got:\n%s", &tr.log)
		}
	})
}

func TestAShortOutageLosesNothing(t *testing.T) {
	forBothProtocols(t, func(t *testing.T, protocol string) {
		tr, collector := startTracer(t, protocol, "OTEL_EXPORTER_OTLP_TIMEOUT=60000")
		collector.become(down)
		tr.send(5)
		harness.Eventually(t, func() error {
			if collector.connections.Load() < 2 {
				return errors.New("the exporter has not tried twice")
			}
			return nil
		})
		collector.become(accepting)
		collector.waitFor(t, 5, "")
		tr.waitForDropped(t, 0)
	})
}
