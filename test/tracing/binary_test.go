// Package tracing_test follows spans from the real binary to an OTLP server on loopback.
package tracing_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

const (
	web     = "shop/web"
	dropped = "podresources_spans_dropped_total"
)

func cpu(millicores int64) simnode.Size { return simnode.Size{CPURequest: millicores} }

func nodeWithWeb(t *testing.T) *simnode.Node {
	t.Helper()
	node := harness.StartNode(t)
	harness.Must(t, node.PutPod(simnode.Pod{Namespace: "shop", Name: "web", Containers: []simnode.Container{{Name: "app", Size: cpu(500)}}}))
	return node
}

// assignGPU returns once a scrape shows it, which proves that a poll and a scrape have run since.
func assignGPU(t *testing.T, node *simnode.Node, exporter *harness.Exporter, job string) {
	t.Helper()
	harness.Must(t, node.PutPod(simnode.Pod{Namespace: "ml", Name: job, Containers: []simnode.Container{{
		Name: "train", Size: cpu(100), Devices: []simnode.Device{{Resource: "example.com/gpu", ID: "GPU-" + job, NUMA: []int{0}}},
	}}}))
	exporter.WaitFor(t, 1, "podresources_container_devices", "pod="+job)
}

func waitForDrops(t *testing.T, exporter *harness.Exporter) {
	t.Helper()
	harness.Eventually(t, func() error {
		if exporter.Scrape(t).Select(dropped).Sum() == 0 {
			return errors.New("no span is counted as dropped")
		}
		return nil
	})
}

func TestSpansArriveOverTLSWithHeaders(t *testing.T) {
	forBothProtocols(t, func(t *testing.T, protocol string) {
		t.Parallel()
		secure, certificates := mutualTLS(t)
		collector, node := startServer(t, protocol, secure), nodeWithWeb(t)
		exporter := harness.StartWithEnv(t, node, slices.Concat(collector.env, certificates, []string{"OTEL_EXPORTER_OTLP_HEADERS=authorization=Bearer%20s3cret"}))

		harness.Must(t, node.Resize(web, "app", cpu(750)))
		assignGPU(t, node, exporter, "job")
		assign := collector.waitFor(t, 1, "allocation.assign")[0]
		harness.Must(t, node.FinishPod("ml/job"))
		release := collector.waitFor(t, 1, "allocation.release")[0]
		if links := release.GetLinks(); len(links) != 1 || !bytes.Equal(links[0].GetSpanId(), assign.GetSpanId()) {
			t.Errorf("the release does not link to its assign: %v", links)
		}

		resize := collector.waitFor(t, 1, "resize")[0]
		for key, want := range map[string]string{
			"service.name": "podresources-exporter", "k8s.node.name": node.Name(), "k8s.pod.name": "web", "podresources.resize.outcome": "completed",
		} {
			if got := resize.attribute(key); got != want {
				t.Errorf("%s is %q, want %q", key, got, want)
			}
		}
		if resize.authorization != "[Bearer s3cret]" || strings.Contains(exporter.Log(), "s3cret") {
			t.Errorf("the header must reach the collector and not the log; it arrived as %s", resize.authorization)
		}

		harness.Must(t, node.StopKubelet())
		harness.Must(t, node.RemovePod("ml/job")) // which brings the next poll forward
		harness.Eventually(t, func() error {
			if !slices.ContainsFunc(collector.named("poll.podresources"), func(s receivedSpan) bool {
				return s.GetStatus().GetCode() == tracepb.Status_STATUS_CODE_ERROR
			}) {
				return errors.New("no span says that the kubelet has gone")
			}
			return nil
		})
		exporter.WaitFor(t, 0, dropped)
	})
}

func TestAnUntrustedCollectorGetsNothing(t *testing.T) {
	forBothProtocols(t, func(t *testing.T, protocol string) {
		t.Parallel()
		secure, certificates := mutualTLS(t)
		_, others := mutualTLS(t)
		collector, node := startServer(t, protocol, secure), nodeWithWeb(t)
		exporter := harness.StartWithEnv(t, node, slices.Concat(collector.env, certificates[:2], others[2:], []string{"OTEL_EXPORTER_OTLP_TIMEOUT=1000"}))
		assignGPU(t, node, exporter, "job")
		waitForDrops(t, exporter)
		if collector.connections.Load() == 0 || collector.requests.Load() > 0 {
			t.Errorf("want connections and no request, got %d and %d", collector.connections.Load(), collector.requests.Load())
		}
	})
}

func TestConsolePrintsASpanALine(t *testing.T) {
	t.Parallel()
	node := nodeWithWeb(t)
	exporter := harness.StartWithEnv(t, node, []string{"OTEL_TRACES_EXPORTER=console"})
	assignGPU(t, node, exporter, "job")
	harness.Must(t, exporter.Stop())
	var names []string
	for line := range strings.Lines(exporter.Stdout()) {
		var span struct{ Name string }
		harness.Must(t, json.Unmarshal([]byte(line), &span))
		names = append(names, span.Name)
	}
	if !slices.Contains(names, "allocation.assign") {
		t.Errorf("the spans printed are %q", names)
	}
}

func TestWithTracingOffNothingDials(t *testing.T) {
	for _, off := range []string{"OTEL_SDK_DISABLED=true", "OTEL_TRACES_EXPORTER=none"} {
		t.Run(off, func(t *testing.T) {
			t.Parallel()
			collector, node := startServer(t, overHTTP, nil), nodeWithWeb(t)
			exporter := harness.StartWithEnv(t, node, append(collector.env, off))
			assignGPU(t, node, exporter, "job")
			harness.Must(t, exporter.Stop()) // which would flush
			if collector.connections.Load() > 0 || exporter.Stdout() != "" {
				t.Errorf("%d connections, and the output %q", collector.connections.Load(), exporter.Stdout())
			}
		})
	}
}

func TestAMalformedHeaderIsAWarningWithoutItsValue(t *testing.T) {
	t.Parallel()
	exporter := harness.StartWithEnv(t, nodeWithWeb(t), slices.Concat(startServer(t, overHTTP, nil).env, []string{"OTEL_EXPORTER_OTLP_HEADERS=Bearer s3cret"}))
	if log := exporter.Log(); !strings.Contains(log, "headers") || strings.Contains(log, "s3cret") {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestABadCollectorDelaysNothing(t *testing.T) {
	forBothProtocols(t, func(t *testing.T, protocol string) {
		for name, c := range map[string]struct {
			mood mood
			env  []string
		}{
			"down":     {down, []string{"OTEL_EXPORTER_OTLP_TIMEOUT=200"}},
			"refusing": {refusing, nil},
			// The export outlasts the test, so a poll or a shutdown that waited for it would never finish.
			"hanging": {hanging, []string{"OTEL_EXPORTER_OTLP_TIMEOUT=3600000", "OTEL_BSP_EXPORT_TIMEOUT=3600000", "OTEL_BSP_MAX_QUEUE_SIZE=2"}},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				collector, node := startServer(t, protocol, nil), nodeWithWeb(t)
				collector.become(c.mood)
				exporter := harness.StartWithEnv(t, node, append(collector.env, c.env...))
				for job := range 4 {
					assignGPU(t, node, exporter, fmt.Sprint("job-", job))
				}
				waitForDrops(t, exporter)
				harness.Must(t, exporter.Stop())
				if warnings := strings.Count(exporter.Log(), "Spans are being dropped"); warnings != 1 || collector.connections.Load() == 0 {
					t.Errorf("%d warnings after %d connections, want one warning", warnings, collector.connections.Load())
				}
			})
		}
	})
}

func TestADeferredResizeIsOneTraceAcrossARestart(t *testing.T) {
	t.Parallel()
	collector, node := startServer(t, overGRPC, nil), nodeWithWeb(t)
	first := harness.StartWithEnv(t, node, collector.env, "--resize.stuck-after=1s")
	harness.Must(t, node.AskResize(web, "app", cpu(9000)))
	harness.Must(t, node.DeferResize(web, simnode.ShortfallMessage("cpu", 9000, 25_000, 30_000)))
	collector.waitFor(t, 1, "resize.stuck")
	harness.Must(t, first.Stop())

	second := harness.StartWithEnv(t, node, collector.env, "--resize.stuck-after=1s")
	stuck := collector.waitFor(t, 2, "resize.stuck")
	if !bytes.Equal(stuck[0].GetSpanId(), stuck[1].GetSpanId()) {
		t.Error("resize.stuck was repeated under a new ID")
	}
	harness.Must(t, node.AdmitResize(web))
	harness.Must(t, node.ApplyResize(web))
	root := collector.waitFor(t, 1, "resize")[0]

	for _, s := range collector.named("") {
		if !strings.HasPrefix(s.GetName(), "resize.") {
			continue
		}
		if !bytes.Equal(s.GetTraceId(), root.GetTraceId()) || !bytes.Equal(s.GetParentSpanId(), root.GetSpanId()) {
			t.Errorf("%s is not a child of the root", s.GetName())
		}
		if s.GetStartTimeUnixNano() < root.GetStartTimeUnixNano() || s.GetEndTimeUnixNano() > root.GetEndTimeUnixNano() {
			t.Errorf("%s does not lie within the root", s.GetName())
		}
	}
	if deferred := collector.named("resize.deferred"); len(deferred) != 1 || deferred[0].attribute("podresources.resize.cause") != "cpu" {
		t.Errorf("want one wait for CPU, got %v", deferred)
	}
	second.WaitFor(t, 1, "podresources_resizes_total", "outcome=completed")
}

func TestNoSpanHasAnEnvValue(t *testing.T) {
	t.Parallel()
	steps, err := recording.Steps("1.37.2")
	harness.Must(t, err)
	collector, node := startServer(t, overHTTP, nil), steps[2].StartNode(t)
	exporter := harness.StartWithEnv(t, node, collector.env, "--resize.stuck-after=1s")
	collector.waitFor(t, 1, "resize.stuck")
	harness.Must(t, steps[4].Play(node))
	harness.Eventually(t, func() error {
		if !slices.ContainsFunc(collector.named("resize"), func(s receivedSpan) bool { return s.attribute("k8s.pod.name") == "web" }) {
			return errors.New("the resize of the pod with the env value has not closed")
		}
		return nil
	})
	harness.Must(t, exporter.Stop())
	for _, s := range collector.named("") {
		if strings.Contains(s.String(), recording.Canary) {
			t.Errorf("%s has the env value", s.GetName())
		}
	}
}
